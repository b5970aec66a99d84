import { z } from "zod";
import { admin, procedureFor, router } from "@/server/api/trpc";
import { Id, pageOf } from "@/server/protocol/wire/common";
import { AuditInput, AuditView, PurgeInput, TombstoneView } from "@/server/protocol/wire/team";
import { exportAudit, listAudit } from "@/server/services/team/audit";
import { purgeRun } from "@/server/services/team/purge";
import { getTombstone } from "@/server/services/team/tombstone";

export const audit = router({
  list: admin
    .meta({ rest: "GET /projects/{project_id}/audit", summary: "List what people did, newest first" })
    .input(AuditInput)
    .output(pageOf(AuditView))
    .query(({ ctx, input }) => listAudit(ctx, input)),

  export: admin
    .meta({
      rest: "GET /projects/{project_id}/audit/csv",
      summary: "The same as CSV; join the pages in order",
    })
    .input(AuditInput)
    .output(z.object({ csv: z.string(), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => exportAudit(ctx, input)),
});

export const purges = router({
  create: admin
    .meta({ rest: "POST /runs/{id}/purge", summary: "Delete a run whole, leaving a tombstone" })
    .input(PurgeInput)
    .output(TombstoneView)
    .mutation(({ ctx, input }) => purgeRun(ctx, input)),

  get: procedureFor(["person", "key"], "viewer")
    .meta({ rest: "GET /runs/{id}/tombstone", summary: "Say who purged a run, when and why" })
    .input(z.strictObject({ id: Id }))
    .output(TombstoneView)
    .query(({ ctx, input }) => getTombstone(ctx, input)),
});

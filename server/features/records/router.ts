import { z } from "zod";
import { admin, projectReader, rest, router } from "@/server/engine/calls/procedure";
import { Id } from "@/server/protocol/fields";
import { ROUTES } from "@/server/protocol/routes";
import { listCopies } from "./copies";
import { downloadRun } from "./export-run";
import { purgeRun } from "./purge";
import { getTombstone } from "./tombstone";
import { Copies, PurgeInput, TombstoneView } from "./wire";

export const records = router({
  export: projectReader
    .meta(rest(ROUTES.records.export, "Download a run's whole record as a file"))
    .input(z.strictObject({ id: Id, format: z.enum(["jsonl", "markdown"]).default("jsonl") }))
    .output(z.unknown().describe("The file: JSON Lines for `countersign import`, or Markdown to read."))
    .query(({ ctx, input }) => downloadRun(ctx, input)),
});

export const purges = router({
  create: admin
    .meta(rest("POST /runs/{id}/purge", "Delete a run whole, leaving a tombstone"))
    .input(PurgeInput)
    .output(TombstoneView)
    .mutation(({ ctx, input }) => purgeRun(ctx, input)),

  copies: admin
    .meta(rest("GET /runs/{id}/copies", "List the runs that would keep something of this one after a purge"))
    .input(z.strictObject({ id: Id }))
    .output(z.object({ items: Copies }))
    .query(({ ctx, input }) => listCopies(ctx, input)),

  get: projectReader
    .meta(rest("GET /runs/{id}/tombstone", "Say who purged a run, when and why"))
    .input(z.strictObject({ id: Id }))
    .output(TombstoneView)
    .query(({ ctx, input }) => getTombstone(ctx, input)),
});

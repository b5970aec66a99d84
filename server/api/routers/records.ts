import { z } from "zod";
import { procedureFor, router } from "@/server/api/trpc";
import { Id } from "@/server/protocol/wire/common";
import { downloadRun } from "@/server/services/records/export-run";

export const records = router({
  export: procedureFor(["person", "key"], "viewer")
    .meta({ rest: "GET /runs/{id}/export", summary: "Download a run's whole record as a file" })
    .input(z.strictObject({ id: Id, format: z.enum(["jsonl", "markdown"]).default("jsonl") }))
    .output(z.unknown().describe("The file: JSON Lines for `countersign import`, or Markdown to read."))
    .query(({ ctx, input }) => downloadRun(ctx, input)),
});

import { z } from "zod";
import { procedureFor, router, viewer } from "@/server/api/trpc";
import { Label } from "@/server/protocol/fields";
import { Reviewer } from "@/server/protocol/review/reply";
import { Id } from "@/server/protocol/wire/common";
import { followChanges } from "@/server/services/system/follow-changes";
import { getStatus } from "@/server/services/system/status";
import { testReviewers } from "@/server/services/system/test-reviewers";

export const system = router({
  status: procedureFor(["person", "key"], "viewer")
    .meta({ rest: "GET /status", summary: "Describe this server and its reviewers" })
    .output(
      z.object({
        version: z.string(),
        database: z.enum(["embedded", "server"]),
        url: z.string(),
        project: z.object({ id: z.string(), name: z.string() }),
        has_admin: z.boolean(),
        worker: z.boolean(),
        reviewers: z.array(Reviewer),
      }),
    )
    .query(({ ctx }) => getStatus(ctx)),

  testReviewers: procedureFor(["person", "key"], "reviewer")
    .meta({ rest: "POST /reviewers/test", summary: "Test the reviewers, and retry what an outage holds" })
    .input(
      z.strictObject({
        reviewer: Label.nullish().describe('One reviewer\'s name, or "planner". Without it, every reviewer.'),
        project_id: Id.nullish().describe("Whose daily budget pays, for people in several projects."),
      }),
    )
    .output(
      z.object({
        results: z.array(
          z.object({ name: z.string(), ok: z.boolean(), detail: z.string(), duration_ms: z.int() }),
        ),
      }),
    )
    .mutation(({ ctx, input }) => testReviewers(ctx, input)),
});

export const live = router({ changes: viewer.subscription(({ ctx }) => followChanges(ctx)) });

import { z } from "zod";
import { procedureFor, projectReader, rest, router, viewer } from "@/server/engine/calls/procedure";
import { Id, Label } from "@/server/protocol/fields";
import { ROUTES } from "@/server/protocol/routes";
import { followChanges } from "./follow-changes";
import { getStatus } from "./status";
import { testReviewers } from "./test-reviewers";
import { ReviewerTest, ServerStatus } from "./wire";

export const system = router({
  status: projectReader
    .meta(rest(ROUTES.system.status, "Describe this server and its reviewers"))
    .output(ServerStatus)
    .query(({ ctx }) => getStatus(ctx)),

  testReviewers: procedureFor(["person", "key"], "reviewer")
    .meta(rest(ROUTES.system.testReviewers, "Test the reviewers, and retry what an outage holds"))
    .input(
      z.strictObject({
        reviewer: Label.nullish().describe('One reviewer\'s name, or "planner". Without it, every reviewer.'),
        project_id: Id.nullish().describe("Whose daily budget pays, for people in several projects."),
      }),
    )
    .output(z.object({ results: z.array(ReviewerTest) }))
    .mutation(({ ctx, input }) => testReviewers(ctx, input)),
});

export const live = router({ changes: viewer.subscription(({ ctx }) => followChanges(ctx)) });

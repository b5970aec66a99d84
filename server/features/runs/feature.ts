import type { Feature } from "@/server/engine/app";
import { reviewerSlots } from "@/server/engine/jobs/ask-reviewers";
import { REVIEWS, reviewPlan } from "./review-plan";
import { checkSilentRuns } from "./silence";

export const runsFeature: Feature = {
  handlers: [{ queue: REVIEWS.name, run: reviewPlan, slots: reviewerSlots }],
  sweeps: [{ everySeconds: 30, run: checkSilentRuns }],
  jobsAfter: ({ result: { state, events } }) =>
    events.flatMap(({ type, sequence: ticket }) =>
      type === "review_requested" ? REVIEWS.job({ run_id: state.run.id, ticket, outages: 0 }) : [],
    ),
};

import type { Feature } from "@/server/engine/app";
import { reviewerSlots } from "@/server/engine/jobs/ask-reviewers";
import { CHECKLISTS, writeChecklist } from "./write-checklist";

export const workFeature: Feature = {
  handlers: [{ queue: CHECKLISTS.name, run: writeChecklist, slots: reviewerSlots }],
  jobsAfter: ({ result: { state, events } }) =>
    events.flatMap(({ type, sequence: ticket }) =>
      type === "checklist_requested" ? CHECKLISTS.job({ run_id: state.run.id, ticket, outages: 0 }) : [],
    ),
};

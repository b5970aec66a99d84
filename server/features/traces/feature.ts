import type { Feature } from "@/server/engine/app";
import { reviewerSlots } from "@/server/engine/jobs/ask-reviewers";
import type { CommandResult } from "@/server/protocol/command";
import { resumesBuild } from "@/server/protocol/trace/guards";
import { VALIDATIONS, validateWithModel } from "./validate-report";

const endsWaitForChecklist = ({ state, events }: CommandResult) =>
  state.run.tree.root_waits_on !== "agent" && events.some(({ type }) => type === "checklist_frozen");

export const tracesFeature: Feature = {
  handlers: [{ queue: VALIDATIONS.name, run: validateWithModel, slots: reviewerSlots }],
  jobsAfter: ({ result: { state, events } }) =>
    events.flatMap((event) =>
      event.type === "validation_requested"
        ? VALIDATIONS.job({ run_id: state.run.id, ticket: event.sequence, outages: 0, trace: event.trace })
        : [],
    ),
  queuesToHasten: ({ before, result }) =>
    resumesBuild(before.run, result.state.run) || endsWaitForChecklist(result) ? [VALIDATIONS.name] : [],
};

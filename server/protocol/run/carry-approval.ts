import type { Actor, PersonRef } from "@/server/protocol/actor";
import type { ReviewContext } from "@/server/protocol/decision-context";
import { addDirection } from "@/server/protocol/work/add-direction";
import type { Checklist } from "@/server/protocol/work/records";
import { whyNotSigner } from "./own-work";
import { addOwners } from "./owners";
import type { Draft } from "./records";
import { askPersonAgain } from "./refusals";
import { requestReview } from "./request-review";

/** An approval that stands in another run, with all that the work there would be held to. */
export type CarriedApproval = {
  run_id: string;
  by: Actor;
  owners: PersonRef[];
  directions: string[];
  checklist: Checklist | null;
};

/** The plan is not reviewed again, unless a person has refused its text since, or may not sign this run and approved it. */
export function carryApproval(context: ReviewContext, draft: Draft, carried: CarriedApproval): void {
  const { run_id, by, directions, checklist } = carried;
  addOwners(context, carried.owners);
  for (const text of directions) addDirection.rule(context, { text });
  context.emit({ type: "plan_submitted", revision: 1, draft, rebuttals: [] });
  const { person } = context.refusals;
  if (person) askPersonAgain(context, person);
  else if (whyNotSigner(context.run, { ...context.given, actor: by })) requestReview(context);
  else
    context.follow({
      type: "approval_carried",
      run_id,
      by,
      checklist: checklist && context.given.keep(checklist),
    });
}

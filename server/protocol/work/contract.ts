import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { Run } from "@/server/protocol/run/state";
import type { ChecklistItem, ItemWaiver } from "./records";
import { isObserved, workOf } from "./state";

export type Contract = Pick<RootTaskAnchor, "completion_criteria" | "constraints">;

const MET_AS_PLANNED = "The request is met, as the approved plan describes.";
const MET = "The request is met.";
export const NO_TEST_WEAKENED = "No test or check is weakened in order to pass.";

export const NO_CONTRACT: Contract = { completion_criteria: [], constraints: [] };
export const STANDING_CRITERIA = [MET_AS_PLANNED, MET];

const AS_PLANNED: Contract = {
  completion_criteria: [MET_AS_PLANNED],
  constraints: ["Nothing is changed that the request and the plan do not call for.", NO_TEST_WEAKENED],
};
const AS_ASKED: Contract = {
  completion_criteria: [MET],
  constraints: ["Nothing is changed that the request does not call for.", NO_TEST_WEAKENED],
};

export const NO_REQUEST = "The user's words were not sent, so the plan says what is wanted.";

/** The user's words, as they are. */
export function anchorFrom(request: string, scope: Run["scope"]): RootTaskAnchor {
  return {
    objective: request,
    completion_criteria: [scope === "full" ? MET_AS_PLANNED : MET],
    constraints: [],
  };
}

/** What the root's result answers to: the anchor's items first, then those that always stand, then the checklist's. */
export function contractOf(run: Run, anchor: Contract, items: ChecklistItem[]): Contract {
  if (run.scope !== "full" && !isObserved(run))
    return { completion_criteria: anchor.completion_criteria, constraints: anchor.constraints };
  const standing = run.scope === "full" ? AS_PLANNED : AS_ASKED;
  function listed(list: keyof Contract, kind: ChecklistItem["kind"]): string[] {
    const added = new Set([...standing[list], ...textsOf(items, kind)]);
    return [...anchor[list], ...[...added].filter((text) => !anchor[list].includes(text))];
  }
  return {
    completion_criteria: listed("completion_criteria", "criterion"),
    constraints: listed("constraints", "constraint"),
  };
}

export function textsOf(items: ChecklistItem[], kind: ChecklistItem["kind"]): string[] {
  return items.flatMap((item) => (item.kind === kind ? item.text : []));
}

/** A later change could break a waived constraint further, so the validator is asked about it again then. */
export function holdsOutright(run: Run, { kind, change }: ItemWaiver): boolean {
  return kind === "criterion" || change === workOf(run).attempts.at(-1)?.change;
}

/** What the validator must answer for the last attempt. */
export function withoutWaived(run: Run, contract: Contract): Contract {
  const waived = workOf(run).item_waivers.filter((waiver) => holdsOutright(run, waiver));
  const kept = (texts: string[]) => texts.filter((text) => !waived.some((waiver) => waiver.text === text));
  return { completion_criteria: kept(contract.completion_criteria), constraints: kept(contract.constraints) };
}

import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { Run } from "@/server/protocol/run/state";
import type { ChecklistItem } from "./records";
import { isObserved } from "./state";

export type Contract = Pick<RootTaskAnchor, "completion_criteria" | "constraints">;

const MET_AS_PLANNED = "The request is met, as the approved plan describes.";
const MET = "The request is met.";
const NO_TEST_WEAKENED = "No test or check is weakened in order to pass.";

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

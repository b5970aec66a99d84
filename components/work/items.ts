import type { WorkView } from "@/server/features/work/wire";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { type Contract, textsOf } from "@/server/protocol/work/contract";
import type { ItemWaiver } from "@/server/protocol/work/records";
import { isSetAside } from "@/server/protocol/work/wording";

export type ItemState = "met" | "unmet" | "set_aside" | "waived" | "manual" | "unjudged";

/** One thing that the work is held to, and how it stands in an attempt. */
export type Item = {
  text: string;
  kind: "criterion" | "constraint" | "manual";
  state: ItemState;
  /** The words that it comes from. */
  quote?: string;
  answer?: ValidationResult["criteria"][number];
  waiver?: ItemWaiver;
};

/** The last validation that went through the items. A person's, or a failed check's, does not. */
export const lastItemised = (results: ValidationResult[]) =>
  results.findLast(({ criteria }) => criteria.length > 0);

export function answerState(answer: NonNullable<Item["answer"]>): ItemState {
  return isSetAside(answer) ? "set_aside" : answer.met ? "met" : "unmet";
}

/** A validator is not asked about what is waived, so its answers are matched by their items' text. */
export function itemsOf(contract: Contract, results: ValidationResult[]): Item[] {
  const judged = lastItemised(results);
  const listed = (kind: Item["kind"], list: keyof Contract, answers: ValidationResult["criteria"] = []) => {
    const asked = (judged?.contract ?? contract)[list];
    return [...new Set([...contract[list], ...asked])].map((text): Item => {
      const answer = answers[asked.indexOf(text)];
      return { text, kind, answer, state: answer ? answerState(answer) : "unjudged" };
    });
  };
  return [
    ...listed("criterion", "completion_criteria", judged?.criteria),
    ...listed("constraint", "constraints", judged?.constraints),
  ];
}

/** The run's items in an attempt, with their quotes and waivers, and what is left to a person. */
export function workItems(work: WorkView, results: ValidationResult[], number?: number): Item[] {
  const attempt = work.attempts.find((each) => each.attempt === number);
  // The checklist of another revision is not what that attempt answered to.
  const outdated = !!attempt && attempt.revision !== work.run.revision;
  const contract = (outdated && lastItemised(results)?.contract) || work.contract;
  const manual = textsOf(work.checklist.items, "manual").map(
    (text): Item => ({ text, kind: "manual", state: "manual" }),
  );
  return [...itemsOf(contract, results), ...manual].map((item) => {
    const quote = work.checklist.items.find(
      ({ kind, text }) => kind === item.kind && text === item.text,
    )?.quote;
    const waiver = work.item_waivers.findLast(
      (each) => each.text === item.text && each.attempt <= (number ?? 0),
    );
    const holds = waiver && (waiver.kind === "criterion" || waiver.change === attempt?.change);
    return { ...item, quote, waiver, state: holds ? "waived" : item.state };
  });
}

export const countIn = (items: Item[], state: ItemState) =>
  items.filter((item) => item.state === state).length;

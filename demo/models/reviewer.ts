import { ERASURE } from "@/demo/content/erasure-plan";
import { PRICES } from "@/demo/content/prices";
import { SIGNING_KEY } from "@/demo/content/signing-key";
import { FINDING_LABEL, type Material } from "@/server/protocol/review/material";
import type { ReviewReply } from "@/server/protocol/review/reply";

const SCRIPTED = new Map(
  [PRICES, SIGNING_KEY, ERASURE].flatMap(({ rounds }) => rounds.map(({ plan, review }) => [plan, review])),
);

/** All that a script can ask of a plan that it has never seen. */
export const HABITS = [
  {
    title: "There is no way back",
    detail: "The plan does not say how to undo the change if it goes wrong.",
    answer: "The change ships behind a switch, so turning it off is the way back.",
    shownBy: /roll(s|ed)?[ -]?(back|forward)|revert|undo|way back|deployed again/i,
  },
  {
    title: "Nothing checks the result",
    detail: "The plan names no test or measurement that would show that it worked.",
    answer: "Each step ends with a test that fails before it and passes after it.",
    shownBy: /\b(test|check|verif|measur|compar)/i,
  },
];

const OFF_SCRIPT =
  "The demo's reviewer is a script. Beyond its stories, it looks only for a way back, a check, and an answer to each finding.";

export function review(pieces: Material[]): ReviewReply {
  const plan = pieces.find(({ label }) => label === "plan")?.content ?? "";
  const open = pieces
    .filter(({ label }) => label.startsWith(FINDING_LABEL))
    .map(({ label, content }) => ({
      id: label.slice(FINDING_LABEL.length),
      title: String(JSON.parse(content).title),
    }));

  // A visitor may paste a story's later revision as a new plan, where its findings were never raised.
  const scripted = SCRIPTED.get(plan);
  if (scripted && scripted.earlier.map(({ id }) => id).join() === open.map(({ id }) => id).join())
    return scripted;

  const lacking = HABITS.filter(({ shownBy }) => !shownBy.test(plan));
  const earlier = open.map(({ id, title }) => {
    const habit = HABITS.find((one) => one.title === title);
    const rebutted = pieces.some(({ label }) => label.startsWith(`rebuttal of ${id},`));
    const answered = habit ? !lacking.includes(habit) : rebutted || new RegExp(`\\b${id}\\b`).test(plan);
    return answered
      ? { id, status: "resolved" as const, note: "This revision answers it." }
      : { id, status: "open" as const, note: "This revision does not answer it." };
  });
  const findings = lacking
    .filter(({ title }) => !open.some((finding) => finding.title === title))
    .map(({ title, detail }) => ({ severity: "blocker" as const, title, detail, quote: "" }));
  const passes = findings.length === 0 && earlier.every(({ status }) => status === "resolved");
  return {
    verdict: passes ? "approve" : "request_changes",
    summary: `${passes ? "Nothing is missing." : "Something is missing."} ${OFF_SCRIPT}`,
    findings,
    earlier,
  };
}

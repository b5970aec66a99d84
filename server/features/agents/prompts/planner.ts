import { z } from "zod";
import type { RunView } from "@/server/features/runs/wire";
import { planDigest } from "@/server/protocol/digest";
import { type Plan, planText } from "@/server/protocol/text";
import { answersOf, limitsOf } from "./clarifier";
import { BOUNDARY_RULES, callOn, jsonPiece, textPiece } from "./prompt";

export const PlannerReply = z.strictObject({
  action: z.enum(["submit", "escalate"]),
  plan: z.string(),
  answers: z.array(
    z.strictObject({ id: z.string(), answer: z.enum(["revised", "rebutted"]), note: z.string() }),
  ),
  reason: z.string(),
});
export type PlannerReply = z.infer<typeof PlannerReply>;

const TASK = `You write the plan for the anchor below. A model of another family, or a person, will look for its flaws before any work starts.

- Write Markdown: a title, your assumptions, then numbered phases. For each phase say what is done, what it needs from earlier phases, what it delivers, and how that is checked. Say which phases can run side by side.
- Cover every completion criterion, break no constraint or convention, and add nothing that the anchor does not ask for.
- End with the risks, and what happens if a phase fails.`;

const REVISING = `Your last plan came back. Send the whole changed plan, never a difference. Answer each open finding by its id: \`revised\` where the new plan deals with it, or \`rebutted\` with your argument in \`note\` where it is wrong. Follow people's notes. An unchanged plan is never reviewed again: if you would change nothing, use \`escalate\` and give a person your \`reason\`.`;

const SHAPE = `Answer with one JSON object and nothing else. Leave empty what does not apply.
{"action": "submit" or "escalate", "plan": "...", "answers": [{"id": "F1", "answer": "revised" or "rebutted", "note": "..."}], "reason": "..."}`;

export type PlannerInput = {
  run: RunView;
  conventions: string;
  last: Plan | null;
  /** Why the builders gave an approved plan back. */
  replan: string | null;
  fault: string | null;
};

const openIn = ({ findings }: RunView) => findings.filter(({ status }) => status === "open");

export function plannerPrompt({ run, conventions, last, replan, fault }: PlannerInput): string {
  const words = [TASK, ...limitsOf(run), ...(last ? [REVISING] : []), SHAPE, BOUNDARY_RULES].join("\n\n");
  const findings = openIn(run).map(({ id, severity, title, detail, quote, history }) => ({
    ...{ id, severity, title, detail, quote },
    since: history.map(({ kind, note }) => ({ kind, note })),
  }));
  const notes = run.decisions
    .slice(-3)
    .map(({ decision, reason, comments }) => ({ decision, reason, comments }));
  return callOn("planner", run.root_trace_id, words, [
    jsonPiece("anchor", run.anchor),
    ...textPiece("request", run.request),
    ...answersOf(run),
    ...textPiece("conventions", conventions),
    ...textPiece("last plan", last && planText(last)),
    ...textPiece(
      "reviewer's summary",
      run.rounds.findLast(({ revision }) => revision === run.revision)?.summary,
    ),
    ...(findings.length > 0 ? [jsonPiece("open findings", findings)] : []),
    ...(notes.length > 0 ? [jsonPiece("people's notes", notes)] : []),
    ...textPiece("why the builders gave the plan back", replan),
    ...textPiece("why your last reply was unusable", fault),
  ]);
}

/** Why this plan is not worth a round of review, if it is not. */
export function faultInPlan(run: RunView, { plan, answers }: PlannerReply): string | null {
  const digest = planDigest(plan);
  if (run.revisions.some((revision) => revision.digest === digest))
    return "the plan is one that was sent before; change it, or escalate";
  const answered = new Set(answers.map(({ id }) => id));
  const missed = openIn(run).filter(({ id }) => !answered.has(id));
  return missed.length > 0 ? `\`answers\` leaves out ${missed.map(({ id }) => id).join(", ")}` : null;
}

import type { DecisionContext } from "@/server/protocol/decision-context";
import { NO_TOKENS } from "@/server/protocol/review/reply";
import { closeRound } from "./close-round";
import { barOwnersOfRefused, ownersOf } from "./owners";
import type { ModelRefusal, PersonRefusal, Refusals } from "./recalled";
import type { Decision, Revision } from "./records";
import { type PlanHistory, type Run, standingAfter } from "./state";

// A refusal belongs to the project. These rules say what one does to later runs, and what makes or lifts one.

/** Where a refusal is on record: its place among its run's decisions, or rounds. */
export type RefusalSource = { by: keyof Refusals; position: number };

export function refusalsAt(run: Run, plan: PlanHistory, { by, position }: RefusalSource): Partial<Refusals> {
  const run_id = run.id;
  const [decision, round] = [plan.decisions[position], plan.rounds[position]];
  if (by === "person" && decision) return { person: { run_id, decision, owners: ownersOf(run) } };
  if (by === "person" || !round) throw new Error(`Run ${run_id} lacks a refusal that is on record for it.`);
  const findings = plan.findings.filter(
    (finding) => finding.round_index === round.round_index || standingAfter(finding, round) === "open",
  );
  return { model: { run_id, round, findings } };
}

export type RefusalChange = RefusalSource & { effect: "make" | "lift"; revision: Revision; at: string };

/** What the rounds and decisions since `before` do to the project's refusals. */
export function refusalChanges(before: PlanHistory, { revisions, rounds, decisions }: PlanHistory) {
  const changes: RefusalChange[] = [];
  const only = (number: number) => revisions.slice(number - 1, number);
  const note = (texts: Revision[], change: Omit<RefusalChange, "revision">) => {
    for (const revision of texts) changes.push({ ...change, revision });
  };
  for (const [position, { verdict, repeat_of, revision, created_at: at }] of rounds.entries()) {
    if (position < before.rounds.length || verdict === "approve" || repeat_of) continue;
    note(only(revision), { effect: "make", by: "model", position, at });
  }
  for (const [position, { decision, revision, created_at: at }] of decisions.entries()) {
    if (position < before.decisions.length) continue;
    const ofPerson = { by: "person", position, at } as const;
    if (decision === "reject") note(revisions, { ...ofPerson, effect: "make" });
    if (decision === "request_changes") note(only(revision), { ...ofPerson, effect: "make" });
    if (decision === "approve") note(only(revision), { ...ofPerson, effect: "lift" });
    if (decision === "review_again") note(only(revision), { ...ofPerson, by: "model", effect: "lift" });
  }
  return changes;
}

function whatWasDone({ decision, revoked }: Decision): string {
  if (decision === "reject") return "rejected";
  return revoked ? "revoked the approval of" : "requested changes to";
}

/** No model is asked about a text that a person refused, and from now on a person signs this run. */
export function askPersonAgain(context: DecisionContext, { run_id, decision, owners }: PersonRefusal): void {
  const { by, reason, created_at } = decision;
  barOwnersOfRefused(context, owners);
  context.follow({ type: "refusal_recalled", run_id });
  context.follow({
    type: "person_requested",
    reason: "refused_before",
    detail: `${by.name} ${whatWasDone(decision)} this same text on ${created_at.slice(0, 10)}, so only a person can approve it. The reason: ${reason}`,
  });
}

/** The prompt and the reply stay with the run that they are from. */
export function repeatVerdict(context: DecisionContext, { run_id, round, findings }: ModelRefusal): void {
  const { verdict, summary, unclear, reviewer, model, family, saw } = round;
  const repeated = {
    round: {
      ...{ verdict, summary, unclear, reviewer, model, family, saw },
      tokens: NO_TOKENS,
      duration_ms: 0,
      transcript: context.given.keep({ prompt: [], replies: [] }),
      repeat_of: { run_id, round_index: round.round_index },
    },
    findings: findings.map(({ severity, title, detail, quote, origin }) => ({
      ...{ severity, title, detail, quote },
      origin: origin === "person" ? ("structured" as const) : origin,
    })),
    earlier: [],
  };
  closeRound(context, repeated, { kind: "model", id: null, name: reviewer });
}

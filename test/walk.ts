import { type Actor, SYSTEM } from "@/server/protocol/actor";
import { DecisionKind } from "@/server/protocol/run/records";
import { isPlanning } from "@/server/protocol/run/state";
import { owedActionId, replanActions } from "@/server/protocol/trace/actions";
import { allowedReviews } from "@/server/protocol/trace/decisions";
import { isBuilding } from "@/server/protocol/trace/guards";
import { RetryFrom, ReviewDecision } from "@/server/protocol/trace/objects";
import { isLive, openCount, type Trace } from "@/server/protocol/trace/state";
import { AGENT, commands, MODEL, PERSON, type Scenario } from "./scenario";
import { brief, report, SUGGESTS_TASK } from "./work";

// biome-ignore lint/suspicious/noExplicitAny: a move may be any command, legal or not
export type Move = { command: any; actor: Actor };
/** A whole number below `bound`, from a seeded source. */
export type Dice = (bound: number) => number;

const move = (command: object, actor = AGENT): Move => ({ command, actor });
const reportOn = ({ number, attempt }: Trace, body: unknown) =>
  move({ type: "submit_report", trace: number, attempt, report: body });
const act = (trace: number, action_id: string, drop = false) =>
  move({ type: "take_action", trace, action_id, note: "Why.", drop });
const review = ({ number, path, attempt }: Trace, ruling: object, actor: Actor) =>
  move({ type: "review_report", trace: path.at(-1) ?? 0, child: number, attempt, ruling }, actor);
const validate = ({ number, attempt }: Trace, outcome: string, ruling: object | null = null) =>
  move({ type: "validate", trace: number, attempt, outcome, reason: "I looked.", review: ruling }, PERSON);

/** Any move by anyone, often an illegal or a late one. `asked` holds earlier states of the run and its traces. */
export function randomMove(given: Scenario, dice: Dice, asked: { runs: object[]; traces: Trace[] }): Move {
  const pick = <T>(items: readonly T[]) => items[dice(items.length)];
  const all = [...given.state.traces.values()];
  const live = all.filter(isLive);
  const trace = pick(dice(8) > 0 && live.length > 0 ? live : all) ?? given.trace(0);
  const outcome = pick(["passed", "passed", "failed"] as const);
  const decision = pick(ReviewDecision.options);
  const ruling = commands.ruling(decision, {
    ...(decision === "REPLAN_CURRENT" && { retry_from: pick(RetryFrom.options) }),
    ...(decision === "REVISE_CHILD" && dice(2) && { approved_next_task: brief("Once more") }),
  });
  const sequence = 1 + dice(given.run.sequence);
  const reports = [
    report(),
    report(),
    report("satisfied", SUGGESTS_TASK),
    report("partial"),
    report("failed"),
    {},
  ];
  const outage = {
    kind: pick(["outage", "outage", "too_long", "daily_budget", "server_failed"]),
    cause: "Down.",
    tokens: dice(2) * 50,
  };
  const [run, validating] = [
    dice(3) ? given.run : pick(asked.runs),
    dice(3) ? trace : (pick(asked.traces) ?? trace),
  ];
  const replan = replanActions(trace)[0]?.id;

  const weighted: [number, () => Move][] = [
    [4, () => move(commands.submit(`Plan ${dice(12)}`))],
    [
      4,
      () =>
        move(
          commands.verdict(
            { ...run, ticket: run.ticket ?? -1 },
            pick(["approve", "approve", "request_changes"]),
          ),
          MODEL,
        ),
    ],
    [1, () => move({ type: "record_no_verdict", ticket: run.ticket ?? -1, ...outage }, SYSTEM)],
    [
      2,
      () =>
        move(commands.decide(run, pick(DecisionKind.options.filter((kind) => kind !== "reject"))), PERSON),
    ],
    [given.run.parked ? 20 : 0, () => move(commands.decide(given.run, pick(["resume", "approve"])), PERSON)],
    [
      dice(12) ? 0 : 1,
      () => pick([move(commands.decide(run, "reject"), PERSON), move({ type: "dispute", reason: "No." })]),
    ],
    [all.length < 25 ? 12 : 0, () => move(commands.delegate(trace.number, 1 + dice(3)))],
    [trace.number === 0 ? 2 : 24, () => reportOn(trace, pick(reports))],
    [16, () => move(commands.validated({ ...validating, ticket: validating.ticket ?? -1 }, outcome), MODEL)],
    [
      2,
      () =>
        move(
          { type: "record_no_validation", trace: trace.number, ticket: trace.ticket ?? -1, ...outage },
          SYSTEM,
        ),
    ],
    [8, () => validate(trace, outcome, dice(2) ? ruling : null)],
    [24, () => review(trace, ruling, dice(4) ? AGENT : PERSON)],
    [
      16,
      () =>
        replan ? act(trace.number, replan) : act(trace.path.at(-1) ?? 0, owedActionId(trace), dice(4) === 0),
    ],
    [
      trace.number > 0 || dice(15) === 0 ? 2 : 0,
      () =>
        move(
          { type: "stop_trace", trace: trace.number, reason: "Enough.", no_report: !dice(2) },
          pick([AGENT, PERSON]),
        ),
    ],
    [1, () => move({ type: "grant", trace: trace.number, bound: null, extra: 1 }, PERSON)],
    [
      3,
      () =>
        move(
          { type: "rewind", trace: trace.number, sequence, reason: "Back.", past: given.past(sequence) },
          PERSON,
        ),
    ],
  ];
  return pick(weighted.flatMap(([weight, make]) => Array(weight).fill(make)))();
}

/** A move towards completion. A person moves only where an inbox item asks for one, so a run that waits unseen has none. */
export function forwardMove(given: Scenario): Move | undefined {
  const { run } = given;
  if (run.attention)
    return move(commands.decide(run, isPlanning(run) && run.revision > 0 ? "approve" : "resume"), PERSON);
  if (run.phase === "plan") return move(commands.submit(`Fresh plan ${run.sequence}`));
  if (run.ticket !== null) return move(commands.verdict(run, "approve"), MODEL);
  if (!isBuilding(run)) return undefined;
  return [...given.state.traces.values()].map((trace) => forwardMoveOn(trace)).find(Boolean);
}

function forwardMoveOn(trace: Trace): Move | undefined {
  const { number, status, attention, path } = trace;
  if (attention?.alarm && status !== "validating")
    return move({ type: "grant", trace: number, bound: null, extra: 1000 }, PERSON);
  const [replan] = replanActions(trace);
  if (replan) return act(number, replan.id);
  if (trace.owed) return act(path.at(-1), owedActionId(trace), trace.owed.kind === "delegate");
  if (status === "validating" && attention) return validate(trace, "passed");
  if (status === "validating" && trace.ticket) return move(commands.validated(trace, "passed"), MODEL);
  if (status === "awaiting_review" && number > 0) {
    const actor = attention ? PERSON : AGENT;
    return review(trace, commands.ruling(allowedReviews(trace)[0]), actor);
  }
  const free = openCount(trace.children) + (trace.children.owed ?? 0) + trace.replans.length === 0;
  return status === "running" && free ? reportOn(trace, report()) : undefined;
}

/** The same numbers for the same seed. */
export function seededDice(seed: number): Dice {
  let state = Math.imul(seed + 1, 2654435761);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

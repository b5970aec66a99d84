import { type Actor, SYSTEM } from "@/server/protocol/actor";
import { DecisionKind } from "@/server/protocol/run/records";
import { isPlanning } from "@/server/protocol/run/state";
import { owedActionId, replanActions } from "@/server/protocol/trace/actions";
import { allowedReviews } from "@/server/protocol/trace/decisions";
import { isBuilding } from "@/server/protocol/trace/guards";
import { RetryFrom, ReviewDecision } from "@/server/protocol/trace/objects";
import { isLive, openCount, type Trace } from "@/server/protocol/trace/state";
import { isObserved, workOf } from "@/server/protocol/work/state";
import { checksToPass } from "@/server/protocol/work/terms";
import type { Dice } from "./dice";
import { BASE, check, evidence } from "./sample-evidence";
import { AGENT, commands, MODEL, PERSON, RUN_ID, type Scenario } from "./scenario";
import { brief, report, SUGGESTS_TASK } from "./work";

// biome-ignore lint/suspicious/noExplicitAny: it may be any command, legal or not
export type SentCommand = { command: any; actor: Actor };

const sent = (command: object, actor = AGENT): SentCommand => ({ command, actor });
const reportOn = ({ number, attempt }: Trace, body: unknown) =>
  sent({ type: "submit_report", trace: number, attempt, report: body });
const START = { type: "start_work", base: BASE, checks: ["npm test"], inherits: [], carried: 0 };
const act = (trace: number, action_id: string, drop = false) =>
  sent({ type: "take_action", trace, action_id, note: "Why.", drop });
const review = ({ number, path, attempt }: Trace, ruling: object, actor: Actor) =>
  sent({ type: "review_report", trace: path.at(-1) ?? 0, child: number, attempt, ruling }, actor);
const validate = ({ number, attempt }: Trace, outcome: string, ruling: object | null = null) =>
  sent({ type: "validate", trace: number, attempt, outcome, reason: "I looked.", review: ruling }, PERSON);

/** Any command by anyone, often illegal. Late ones are made from `earlier` states of the run and its traces. */
export function randomCommand(
  given: Scenario,
  dice: Dice,
  earlier: { runs: object[]; traces: Trace[] },
): SentCommand {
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
    dice(3) ? given.run : pick(earlier.runs),
    dice(3) ? trace : (pick(earlier.traces) ?? trace),
  ];
  const replan = replanActions(trace)[0]?.id;

  const weighted: [number, () => SentCommand][] = [
    [4, () => sent(commands.submit(`Plan ${dice(12)}`))],
    [
      4,
      () =>
        sent(
          commands.verdict(
            { ...run, ticket: run.ticket ?? -1 },
            pick(["approve", "approve", "request_changes"]),
          ),
          MODEL,
        ),
    ],
    [1, () => sent({ type: "record_no_verdict", ticket: run.ticket ?? -1, ...outage }, SYSTEM)],
    [
      2,
      () =>
        sent(commands.decide(run, pick(DecisionKind.options.filter((kind) => kind !== "reject"))), PERSON),
    ],
    [given.run.parked ? 20 : 0, () => sent(commands.decide(given.run, pick(["resume", "approve"])), PERSON)],
    [
      dice(12) ? 0 : 1,
      () => pick([sent(commands.decide(run, "reject"), PERSON), sent({ type: "dispute", reason: "No." })]),
    ],
    [all.length < 25 ? 12 : 0, () => sent(commands.delegate(trace.number, 1 + dice(3)))],
    [trace.number === 0 ? 2 : 24, () => reportOn(trace, pick(reports))],
    [16, () => sent(commands.validated({ ...validating, ticket: validating.ticket ?? -1 }, outcome), MODEL)],
    [
      2,
      () =>
        sent(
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
        sent(
          { type: "stop_trace", trace: trace.number, reason: "Enough.", no_report: !dice(2) },
          pick([AGENT, PERSON]),
        ),
    ],
    [1, () => sent({ type: "grant", trace: trace.number, bound: null, extra: 1 }, PERSON)],
    [
      3,
      () =>
        sent(
          { type: "rewind", trace: trace.number, sequence, reason: "Back.", past: given.past(sequence) },
          PERSON,
        ),
    ],
  ];
  return pick(weighted.flatMap(([weight, make]) => Array(weight).fill(make)))();
}

/** Any command on a run's observed work, often illegal. */
export function randomWorkCommand(given: Scenario, dice: Dice): SentCommand {
  const outcome = ["passed", "passed", "passed", "failed", "not_started"][dice(5)];
  const observed = evidence(`Change ${dice(3)}`, [check(outcome)], { files_left_out: dice(12) ? 0 : 1 });
  const others = [
    sent(START),
    sent(START),
    sent({ type: "add_direction", text: "Skip it." }),
    sent(given.verdictCommand(dice(4) ? "failed" : "passed"), PERSON),
    sent({ type: "waive_check", command: "npm test", reason: "No." }, dice(4) ? AGENT : PERSON),
    sent(given.evidenceCommand(observed, { escalate: "I cannot." })),
    sent(
      given.evidenceCommand(observed, {
        person_signs: "It failed before.",
        inherits: [RUN_ID],
        owners: [PERSON_REF],
      }),
    ),
    sent(given.revocationCommand(), dice(4) ? PERSON : AGENT),
    sent(
      { ...given.verdictCommand("failed"), type: "waive_item", text: "Leave it.", contract: CONTRACT },
      PERSON,
    ),
  ];
  return others[dice(20)] ?? sent(given.evidenceCommand(observed));
}

const PERSON_REF = { id: "colleague", name: "A colleague" };
const CONTRACT = { completion_criteria: ["Do it."], constraints: ["Leave it."] };

/** Word of a sub-agent, in any order. */
export function randomSubAgentCommand(given: Scenario, dice: Dice): SentCommand {
  const numbers = [...given.state.traces.values()].flatMap(({ sub_agent, number }) =>
    sub_agent ? number : [],
  );
  const trace = numbers[dice(numbers.length + 1)] ?? 0;
  if (trace === 0 || dice(6) === 0)
    return sent({
      type: "start_sub_agent",
      trace,
      external_id: `call ${dice(3)}`,
      prompt: dice(5) ? "Do it." : null,
    });
  if (dice(2)) return sent(given.subAgentReview(trace, dice(4) > 0));
  return sent(
    given.subAgentReport(
      trace,
      dice(8) ? `Done ${dice(2)}.` : null,
      dice(4) ? `Change ${dice(4)}` : undefined,
    ),
  );
}

/** A command that brings the run nearer to its end. A person acts only if the inbox asks, so a run that is stuck unnoticed gives none. */
export function forwardCommand(given: Scenario): SentCommand | undefined {
  const { run } = given;
  if (run.attention)
    return sent(commands.decide(run, isPlanning(run) && run.revision > 0 ? "approve" : "resume"), PERSON);
  if (run.phase === "plan") return sent(commands.submit(`Fresh plan ${run.sequence}`));
  if (run.ticket !== null) return sent(commands.verdict(run, "approve"), MODEL);
  if (!isBuilding(run)) return undefined;
  if (isObserved(run)) return forwardWork(given);
  return [...given.state.traces.values()].map((trace) => forwardCommandOn(trace)).find(Boolean);
}

function forwardWork(given: Scenario): SentCommand | undefined {
  const root = given.trace(0);
  const work = workOf(given.run);
  if (!work.base) return sent(START);
  if (root.status === "running") {
    const checks = checksToPass(work).map((command) => check("passed", command));
    return sent(given.evidenceCommand(evidence(`Fresh change ${given.run.sequence}`, checks)));
  }
  if (root.attention) return sent(given.verdictCommand("passed"), PERSON);
  return root.ticket ? sent(commands.validated(root, "passed"), MODEL) : undefined;
}

function forwardCommandOn(trace: Trace): SentCommand | undefined {
  const { number, status, attention, path } = trace;
  if (attention?.alarm && status !== "validating")
    return sent({ type: "grant", trace: number, bound: null, extra: 1000 }, PERSON);
  const [replan] = replanActions(trace);
  if (replan) return act(number, replan.id);
  if (trace.owed) return act(path.at(-1), owedActionId(trace), trace.owed.kind === "delegate");
  if (status === "validating" && attention) return validate(trace, "passed");
  if (status === "validating" && trace.ticket) return sent(commands.validated(trace, "passed"), MODEL);
  if (status === "awaiting_review" && number > 0) {
    const actor = attention ? PERSON : AGENT;
    return review(trace, commands.ruling(allowedReviews(trace)[0]), actor);
  }
  const free = openCount(trace.children) + (trace.children.owed ?? 0) + trace.replans.length === 0;
  return status === "running" && free ? reportOn(trace, report()) : undefined;
}

import { APPROVED_IN, amountOf, type Counts, count } from "@/server/features/insights/wire/counts";
import type { Event, EventOf } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import type { Tokens } from "@/server/protocol/review/reply";
import { isAlarm, type ValidationResult } from "@/server/protocol/trace/records";
import { cellIndex, countsAt, type Tally } from "./tally";

/** What a model's validation keeps outside its event. `author` is null where it is the run's. */
export type Validated = { result: ValidationResult; author: string | null };
export type ValidationEvent = EventOf<"validation_given" | "validation_late">;

export function isModelValidation(event: Event): event is ValidationEvent {
  return (
    (event.type === "validation_given" || event.type === "validation_late") && event.actor.kind === "model"
  );
}

/** Adds the run's next event to its tally, in place, after `noteAuthors` has seen it. */
export function countEvent(tally: Tally, event: Event, validated?: Validated): void {
  tally.read = event.sequence;
  if (validated && isModelValidation(event)) countValidation(tally, event, validated);
  if ("trace" in event) countTraceEvent(tally, event);
  else countRunEvent(tally, event);
  countWait(tally, event);
}

function countRunEvent(tally: Tally, event: Event): void {
  const { own } = tally;
  switch (event.type) {
    case "run_created":
      own.runs = 1;
      tally.building = event.run.scope === "tasks" || undefined;
      break;
    case "plan_submitted":
      tally.standing = undefined;
      break;
    case "review_requested":
      count(own, "requests");
      tally.step = "model";
      break;
    case "person_requested":
      tally.step = "person";
      break;
    case "verdict_given":
      // A repeat was counted where it was first given.
      if (event.round.repeat_of) noteFindings(tally, event.findings, -1);
      else countVerdict(tally, event);
      break;
    case "verdict_late":
      countTokens(countsAt(tally, cellIndex(tally, event.late.reviewer)), "plan", event.late.tokens);
      break;
    case "checklist_frozen":
      if (event.exchange)
        countTokens(
          countsAt(tally, cellIndex(tally, event.exchange.reviewer)),
          "task",
          event.exchange.tokens,
        );
      break;
    case "tokens_spent":
      count(own, tally.building ? "task_lost" : "plan_lost", event.tokens);
      break;
    case "decision_made":
      countDecision(tally, event);
      break;
    case "findings_waived":
      for (const id of event.ids)
        count(countsAt(tally, tally.raised?.[Number(id.slice(1)) - 1] ?? -1), "waived");
      break;
    case "plan_approved":
      countApproval(tally);
      break;
    case "approval_carried":
      tally.building = true;
      break;
    case "plan_sent_back":
      if (tally.standing === "approve") tally.standing = undefined;
      tally.building = undefined;
      tally.step = undefined;
      break;
    case "run_parked":
      own.parked = 1;
      own[event.reason] = 1;
      if (event.reason === "reviewer_unavailable") count(own, "outages");
      tally.step = "person";
      raiseAlarm(tally, event);
      break;
    case "agent_silent":
      if (event.alarm) raiseAlarm(tally, event);
      break;
    case "anchor_confirmed":
    case "run_resumed":
    case "signature_revoked":
      tally.step = undefined;
      break;
    case "run_ended":
      tally.step = "nobody";
      tally.root = undefined;
      tally.partial = undefined;
      break;
  }
}

function countVerdict(tally: Tally, { round, findings }: EventOf<"verdict_given">): void {
  const index = cellIndex(tally, round.reviewer);
  const counts = countsAt(tally, index);
  count(counts, round.verdict === "approve" ? "approvals" : "refusals");
  if (round.unclear) count(counts, "unclear");
  count(counts, "findings", findings.length);
  countTokens(counts, "plan", round.tokens);
  noteFindings(tally, findings, index);
  tally.own.plans = 1;
  tally.lead = index || undefined;
  tally.standing = round.verdict;
}

function countDecision(tally: Tally, { decision: { decision }, findings }: EventOf<"decision_made">): void {
  noteFindings(tally, findings, -1);
  if (decision === "resume" || decision === "escalate" || decision === "review_again") return;
  tally.own.decided = 1;
  // Once the build is under way, a rejection need not be about the plan.
  const refuses = decision === "request_changes" || (decision === "reject" && !tally.building);
  if (tally.standing === "approve" ? refuses : tally.standing && decision === "approve") {
    count(countsAt(tally), refuses ? "revoked" : "overruled");
    tally.standing = undefined;
  }
}

function countApproval(tally: Tally): void {
  tally.building = true;
  tally.step = undefined;
  if (amountOf(tally.own, "approved") > 0) return;
  const rounds = tally.cells.reduce((sum, { counts }) => sum + amountOf(counts, "verdicts"), 0);
  count(tally.own, APPROVED_IN[rounds] ?? "in_4");
  count(tally.own, "rounds", rounds);
}

function countTraceEvent(tally: Tally, event: Event & { trace: number }): void {
  const isRoot = event.trace === ROOT;
  switch (event.type) {
    case "report_filed":
      notePartial(tally, event.trace, event.report.outcome === "partial");
      break;
    case "traces_restored":
      for (const { number, status, report } of event.works)
        notePartial(tally, number, status === "validating" && report?.outcome === "partial");
      break;
    case "validation_requested":
      if (isRoot) tally.root = "model";
      break;
    case "trace_flagged":
      if (isRoot && ["validation_needed", "signature_needed", "daily_budget"].includes(event.reason))
        tally.root = "person";
      if (isAlarm(event.reason)) raiseAlarm(tally, event);
      break;
    case "validation_given":
    case "root_returned":
    case "trace_rewound":
      notePartial(tally, event.trace, false);
      if (isRoot) tally.root = undefined;
      break;
  }
}

function countValidation(tally: Tally, event: ValidationEvent, { result, author }: Validated): void {
  if (!result.exchange) return;
  const counts = countsAt(tally, cellIndex(tally, result.exchange.reviewer, author ?? undefined));
  countTokens(counts, "task", result.exchange.tokens);
  if (event.type === "validation_late") return;
  count(counts, "validations");
  if (result.unclear) count(counts, "unclear");
  else if (event.trace !== ROOT && !tally.partial?.includes(event.trace)) {
    count(counts, "satisfied");
    if (event.outcome === "failed") count(counts, "contradicted");
  }
}

function countTokens(counts: Counts, spentOn: "plan" | "task", { input, output, estimated }: Tokens): void {
  count(counts, `${spentOn}_in`, input);
  count(counts, `${spentOn}_out`, output);
  if (estimated) count(counts, "estimated", input + output);
}

/** A wait counts once it is over. One that takes no time is only a step inside a command. */
function countWait(tally: Tally, { type, at, actor, follows }: Event): void {
  const on = tally.step ?? tally.root ?? "agent";
  const { wait } = tally;
  if (on === (wait?.on ?? "nobody")) return;
  const now = Date.parse(at);
  // An agent that never came back was not waited for, and its week of silence would drown every real wait.
  const abandoned = type === "run_ended" && actor.kind === "system" && !follows;
  if (wait && now > wait.since && !abandoned) {
    count(tally.own, `${wait.on}_waits`);
    count(tally.own, `${wait.on}_ms`, now - wait.since);
  }
  tally.wait = on === "nobody" ? undefined : { on, since: now };
}

function noteFindings(tally: Tally, findings: unknown[], index: number): void {
  if (findings.length > 0) tally.raised = [...(tally.raised ?? []), ...findings.map(() => index)];
}

function notePartial(tally: Tally, trace: number, isPartial: boolean): void {
  const others = tally.partial?.filter((number) => number !== trace);
  if (isPartial) tally.partial = [...(others ?? []), trace];
  else tally.partial = others?.length ? others : undefined;
}

function raiseAlarm(tally: Tally, { sequence }: Event): void {
  tally.alarms = [...(tally.alarms ?? []), sequence];
}

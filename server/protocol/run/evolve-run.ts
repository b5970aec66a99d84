import { type Envelope, type Event, raisesVersion } from "@/server/protocol/events";
import type { Tokens } from "@/server/protocol/review/reply";
import type { TraceEvent } from "@/server/protocol/trace/events";
import type { WorkEvent } from "@/server/protocol/work/events";
import type { RunEvent } from "./events";
import type { ItemReason } from "./records";
import { type Attention, type Run, UNCLARIFIED } from "./state";

const UNDER_WAY = { status: "active", parked: null, attention: null, ticket: null } as const;

export function attentionFrom<Reason extends ItemReason>(
  event: Event & { reason: Reason; detail: string },
  alarm: boolean,
): Attention<Reason> {
  const to = event.type === "run_parked" ? event.to : null;
  return { reason: event.reason, detail: event.detail, alarm, sequence: event.sequence, since: event.at, to };
}

export function totalTokens(tokens: Tokens): number {
  return tokens.input + tokens.output;
}

export function evolveRun(run: Run, event: Event): Run {
  const silence =
    event.type === "agent_silent"
      ? { stall: attentionFrom(event, event.alarm) }
      : { stall: null, quiet_since: event.at };
  const next = {
    ...run,
    ...("trace" in event ? changesFromTree(run, event) : changesFrom(run, event)),
    ...silence,
    sequence: event.sequence,
    updated_at: event.at,
  };
  return raisesVersion(event) ? { ...next, version: run.version + 1 } : next;
}

function building({ sequence }: Envelope, approval: Run["approval"]): Partial<Run> {
  return { ...UNDER_WAY, phase: "build", build_since: sequence, approval };
}

function changesFromTree(run: Run, event: TraceEvent): Partial<Run> {
  if (event.type === "children_delegated") return { trace_count: run.trace_count + event.children.length };
  return "tokens" in event ? { tokens_spent: run.tokens_spent + event.tokens } : {};
}

function changesFrom(run: Run, event: Envelope & (RunEvent | WorkEvent)): Partial<Run> {
  const { clarification = UNCLARIFIED } = run;
  switch (event.type) {
    case "run_created": {
      const { scope, request, anchor, max_review_rounds } = event.run;
      const phase = scope === "tasks" ? "build" : request && !anchor ? "intake" : "plan";
      return { ...event.run, phase, original_cap: max_review_rounds, created_at: event.at };
    }
    case "author_added":
      return { author: { ...run.author, family: event.family } };
    case "questions_asked": {
      const asked = { questions: event.questions, count: event.count, answers: null, by: null };
      return {
        phase: "clarify",
        clarification: { ...clarification, rounds: [...clarification.rounds, asked] },
      };
    }
    case "questions_answered": {
      const rounds = clarification.rounds.map((round, index) =>
        index + 1 === event.round ? { ...round, answers: event.answers, by: event.actor } : round,
      );
      return { attention: null, clarification: { ...clarification, rounds } };
    }
    case "anchor_proposed":
      return {
        phase: "clarify",
        clarification: { ...clarification, finished: true, proposal: event.anchor },
      };
    case "anchor_confirmed":
      return { anchor: event.anchor, phase: "plan", attention: null };
    case "plan_submitted":
      return {
        revision: event.revision,
        phase: "review",
        person_required:
          run.person_required || !!run.refused_before?.some((short) => event.draft.digest.startsWith(short)),
        ...(run.refused_in && { refused_in: undefined }),
        supersessions: run.supersessions + (run.phase === "review" ? 1 : 0),
      };
    case "plan_repeated":
      return { repeats: run.repeats + 1 };
    case "refusal_recalled":
      return {
        ...UNDER_WAY,
        phase: "review",
        approval: null,
        person_required: true,
        refused_in: event.run_id,
      };
    case "review_requested":
      return { ticket: event.sequence, attention: null };
    case "person_requested":
      return { ticket: null, attention: attentionFrom(event, false) };
    case "verdict_given":
      return {
        ticket: null,
        rounds_spent: event.round.round_index,
        supersessions: 0,
        tokens_spent: run.tokens_spent + totalTokens(event.round.tokens),
      };
    case "verdict_late":
      return { tokens_spent: run.tokens_spent + totalTokens(event.late.tokens) };
    case "agent_stepped":
    case "tokens_spent":
      return { tokens_spent: run.tokens_spent + event.tokens };
    case "decision_made":
      if (event.decision.decision === "review_again") return { ...UNDER_WAY, phase: "review", repeats: 0 };
      return event.decision.decision === "request_changes"
        ? { person_required: true, repeats: 0, supersessions: 0 }
        : {};
    case "plan_approved":
      return building(event, { revision: event.revision, by: event.actor });
    case "approval_carried":
      return building(event, { revision: run.revision, by: event.by, run_id: event.run_id });
    case "plan_sent_back":
      return { ...UNDER_WAY, phase: "plan", approval: null };
    case "bound_raised":
      return event.bound === "rounds"
        ? { max_review_rounds: run.max_review_rounds + event.by }
        : { extra: { ...run.extra, [event.bound]: (run.extra[event.bound] ?? 0) + event.by } };
    case "run_parked":
      return {
        status: "parked",
        parked: {
          reason: event.reason,
          cause: (event.reason === "escalated" && run.parked?.cause) || event.reason,
        },
        attention: attentionFrom(event, true),
        // While it is only held, the review is still wanted, so that the run goes on by itself.
        ticket:
          event.reason === "reviewer_unavailable" || event.reason === "daily_budget" ? run.ticket : null,
      };
    case "run_resumed":
      return UNDER_WAY;
    case "run_ended":
      return {
        ...UNDER_WAY,
        status: event.status,
        end_reason: event.reason,
        ...(event.status === "completed" ? { phase: "done" } : { approval: null }),
      };
    case "run_imported":
      // Anyone can write a file, so a copy is stopped whatever it says: it takes no command and approves nothing.
      return {
        ...UNDER_WAY,
        id: event.id,
        project_id: event.project_id,
        status: "stopped",
        approval: null,
        external_id: null,
        imported: run.imported ?? { id: run.id, status: run.status },
      };
    case "signature_revoked":
      return { ...UNDER_WAY, phase: "build" };
    case "checklist_frozen":
      return { tokens_spent: run.tokens_spent + (event.exchange ? totalTokens(event.exchange.tokens) : 0) };
    case "direction_added":
    case "work_started":
    case "checklist_requested":
    case "claim_filed":
    case "evidence_filed":
    case "earlier_work_found":
    case "owners_added":
    case "work_repeated":
    case "check_waived":
    case "item_waived":
    case "work_refusal_recalled":
    case "work_signed":
    case "findings_waived":
    case "agent_silent":
    case "agent_heard":
      return {};
  }
}

import type { Event, EventOf } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import type { Run } from "@/server/protocol/run/state";
import { EFFECTS } from "@/server/protocol/trace/decisions";
import type { Work } from "./records";
import { isObserved, workOf } from "./state";

/** A run has no `work` until an event concerns it. */
export function evolveWork(run: Run, event: Event): Run {
  const changes = changesFrom(run, event);
  return changes ? { ...run, work: { ...workOf(run), ...changes } } : run;
}

function changesFrom(run: Run, event: Event): Partial<Work> | null {
  const work = workOf(run);
  const { actor: by, at: created_at } = event;
  switch (event.type) {
    case "direction_added":
      return { directions: [...work.directions, { ...event.direction, created_at }] };
    case "work_started":
      return { base: event.base, checks: event.checks, inherits: event.inherits, carried: event.carried };
    case "checklist_requested":
      return { checklist: { revision: event.revision, ticket: event.sequence, body: null } };
    case "checklist_frozen":
      return { checklist: { revision: event.revision, ticket: null, body: event.body } };
    case "approval_carried":
      return event.checklist
        ? { checklist: { revision: run.revision, ticket: null, body: event.checklist } }
        : null;
    case "earlier_work_found":
      return { inherits: event.inherits };
    case "owners_added":
      return { other_owners: [...work.other_owners, ...event.owners] };
    case "claim_filed":
      return { claim: event.body };
    case "evidence_filed": {
      const seen = { revision: run.revision, directions: work.directions.length };
      const attempt = { ...event.submission, ...seen, collected_by: by, created_at, verdicts: [] };
      return { checks: event.checks, attempts: [...work.attempts, attempt], claim: null, repeats: 0 };
    }
    case "work_repeated":
      return { repeats: work.repeats + 1, claim: null };
    case "check_waived":
      return { waivers: [...work.waivers, { command: event.command, reason: event.reason, by, created_at }] };
    case "item_waived": {
      const { kind, text, reason, attempt, change } = event;
      return {
        item_waivers: [...work.item_waivers, { kind, text, reason, attempt, change, by, created_at }],
      };
    }
    case "signature_revoked":
      return { revocations: [...work.revocations, { attempt: event.attempt, by, created_at }] };
    case "work_refusal_recalled":
      return { refused: event.refusal };
    case "validation_given":
      if (event.trace === ROOT) return withVerdict(run, event);
      return event.outcome === "failed" ? withPartRefused(run, event) : null;
    case "report_reviewed":
      return EFFECTS[event.review.decision].status === "accepted" ? null : withPartRefused(run, event);
    case "decision_made":
      if (work.attempts.length === 0) return null;
      if (event.decision.decision === "resume") return { resumed_after: work.attempts.length };
      return event.decision.decision === "reject" ? { refused: { run_id: run.id, by, created_at } } : null;
    case "plan_sent_back":
    case "root_returned":
    case "run_ended":
      return work.claim ? { claim: null } : null;
    default:
      return null;
  }
}

/** What a person refused in a child is still in the checkout, for all that the rules know. */
function withPartRefused(run: Run, { actor: by, at: created_at }: Event): Partial<Work> | null {
  return by.kind === "person" && isObserved(run) ? { refused: { run_id: run.id, by, created_at } } : null;
}

function withVerdict(run: Run, event: EventOf<"validation_given">): Partial<Work> | null {
  const { attempts, refused } = workOf(run);
  const last = attempts.at(-1);
  if (!last) return null;
  const { outcome, body, actor: by, at: created_at } = event;
  const refuses = outcome === "failed" && by.kind === "person";
  return {
    attempts: attempts.with(-1, { ...last, verdicts: [...last.verdicts, { outcome, by, body, created_at }] }),
    refused: refuses ? { run_id: run.id, by, created_at } : refused,
  };
}

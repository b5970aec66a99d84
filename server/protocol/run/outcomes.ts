import { z } from "zod";
import { type Actor, SYSTEM } from "@/server/protocol/actor";
import type { CommandResult } from "@/server/protocol/command";
import type { Event } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import { traceAt } from "@/server/protocol/trace/state";
import { workOf } from "@/server/protocol/work/state";
import type { Run } from "./state";

export const OutcomeKind = z.enum(["approved", "sent_back", "signed", "revoked", "ended"]);
export type OutcomeKind = z.infer<typeof OutcomeKind>;

/** What the world outside a run may want to hear of it. */
export type RunOutcome = {
  kind: OutcomeKind;
  about: "plan" | "work";
  by: Actor;
  /** Why, where no person or model decided it in this run. */
  cause: "failed_check" | "refused_elsewhere" | null;
  /** Of the event that it stands for. */
  sequence: number;
  at: string;
};

type Decided = Pick<CommandResult, "events" | "state">;
type Meaning = Pick<RunOutcome, "kind" | "about"> & Partial<RunOutcome>;

/** The outcomes among one command's events, in their order. `before` is the run as the command found it. */
export function outcomesOf(before: Run, decided: Decided): RunOutcome[] {
  if (decided.state.run.imported) return [];
  return decided.events.flatMap((event) => {
    const meaning = meaningOf(event, before, decided);
    return meaning
      ? { by: event.actor, cause: null, sequence: event.sequence, at: event.at, ...meaning }
      : [];
  });
}

function meaningOf(event: Event, before: Run, decided: Decided): Meaning | undefined {
  const { events, state } = decided;
  switch (event.type) {
    case "plan_approved":
      return { kind: "approved", about: "plan" };
    case "verdict_given":
      // In the last round a refusal goes to a person, as an alarm, and not back to the author.
      return event.round.outcome === "loop_back" ? { kind: "sent_back", about: "plan" } : undefined;
    case "decision_made":
      return meaningOfDecision(event.decision, events);
    case "refusal_recalled":
      // With a new plan, it is that one which was refused.
      return before.approval && !holds(events, "plan_submitted")
        ? { kind: "revoked", about: "plan", cause: "refused_elsewhere" }
        : undefined;
    case "validation_given":
      return event.trace === ROOT && event.outcome === "failed"
        ? meaningOfFailure(event.actor, decided)
        : undefined;
    case "work_signed":
      return { kind: "signed", about: "work" };
    case "signature_revoked":
      return { kind: "revoked", about: "work" };
    case "run_ended": {
      const wasBuilding = state.run.scope !== "plan" && before.phase === "build";
      // An end that follows by the rules belongs to whoever gave the verdict or the decision before it.
      const by = events.findLast(({ actor }) => actor.kind !== "system")?.actor ?? SYSTEM;
      return { kind: "ended", about: wasBuilding ? "work" : "plan", by };
    }
  }
}

const holds = (events: Event[], wanted: Event["type"]) => events.some(({ type }) => type === wanted);

function meaningOfDecision(
  { decision, revoked }: { decision: string; revoked: boolean },
  events: Event[],
): Meaning | undefined {
  if (revoked) return { kind: "revoked", about: "plan" };
  if (holds(events, "plan_sent_back")) return { kind: "sent_back", about: "plan" };
  if (decision === "resume" && holds(events, "root_returned")) return { kind: "sent_back", about: "work" };
}

/** A failure that parks the run is an alarm, and one that comes with a revocation is part of that. */
function meaningOfFailure(by: Actor, { events, state }: Decided): Meaning | undefined {
  if (traceAt(state, ROOT).status !== "running" || holds(events, "signature_revoked")) return;
  const hasFailedCheck = by.kind === "system" && workOf(state.run).attempts.at(-1)?.failed_checks;
  return { kind: "sent_back", about: "work", cause: hasFailedCheck ? "failed_check" : null };
}

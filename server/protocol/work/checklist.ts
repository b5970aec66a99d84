import { defineCommand, fromServer } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { missingModel } from "@/server/protocol/run/missing-model";
import type { Exchange } from "@/server/protocol/run/records";
import { budgetOf, hasEnded, type Run } from "@/server/protocol/run/state";
import type { Checklist } from "./records";
import { checklistOf, workOf } from "./state";

/** At the approval. A run from a checkout waits until the user has accepted the plan, so a No costs nothing. */
export function requestChecklist(context: DecisionContext): void {
  const { run, given } = context;
  const isAccepted = !run.checkout || workOf(run).base !== null;
  if (run.scope !== "full" || !isAccepted || checklistOf(run)) return;
  if (missingModel(given, run.author.family) || run.tokens_spent >= budgetOf(run, given.settings)) return;
  context.follow({ type: "checklist_requested", revision: run.revision });
}

/** The sequence of the request for a checklist whose answer still counts. */
export function checklistTicket(run: Run): number | null {
  return hasEnded(run) ? null : (checklistOf(run)?.ticket ?? null);
}

/** `wasted` is the tokens of calls that gave no answer. */
type Answered = { ticket: number; checklist: Checklist; exchange: Exchange | null; wasted?: number };

/** The first answer freezes it, and the end of a validation's wait counts as one. */
export const freezeChecklist = defineCommand({
  input: fromServer<Answered>(),
  rule(context, { ticket, checklist, exchange, wasted = 0 }) {
    const isWanted = checklistTicket(context.run) === ticket;
    const tokens = wasted + (exchange && !isWanted ? totalTokens(exchange.tokens) : 0);
    if (tokens > 0) context.emit({ type: "tokens_spent", tokens });
    if (!isWanted) return;
    const body = context.given.keep(checklist);
    context.emit({ type: "checklist_frozen", revision: context.run.revision, body, exchange });
  },
});

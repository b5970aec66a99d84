import type { DecisionContext } from "@/server/protocol/decision-context";
import { plural } from "@/server/protocol/text";
import type { ParkedReason } from "./records";
import { budgetOf } from "./state";

export function park(context: DecisionContext, reason: ParkedReason, detail: string): void {
  context.follow({ type: "run_parked", reason, detail, to: null });
}

/** Parks the run if it may spend no more tokens, and says whether it did. */
export function parkIfOverBudget(context: DecisionContext): boolean {
  const budget = budgetOf(context.run, context.given.settings);
  if (context.run.tokens_spent < budget) return false;
  const spent = plural(context.run.tokens_spent, "token");
  park(
    context,
    "budget",
    `Models have used ${spent} on this run; its budget is ${budget.toLocaleString("en")}.`,
  );
  return true;
}

/**
 * Why model work came to nothing. An `outage` and a spent `daily_budget` pass by themselves; what is `too_long`, or
 * at which the `server_failed`, needs a person.
 */
export type Outage = {
  kind: "outage" | "too_long" | "daily_budget" | "server_failed";
  cause: string;
  tokens: number;
};

/** Parks a run whose model work came to nothing, unless it is parked for that very reason. */
export function hold(context: DecisionContext, { kind, cause }: Outage, otherwise: ParkedReason): void {
  const reason = kind === "daily_budget" || kind === "server_failed" ? kind : otherwise;
  if (!parkIfOverBudget(context) && context.run.parked?.reason !== reason) park(context, reason, cause);
}

const REPEAT_LIMIT = 2;

/** For an agent that sends again what was refused. */
export function parkIfRepeating(context: DecisionContext, repeats: number, what: string): void {
  if (repeats < REPEAT_LIMIT + (context.run.extra.no_progress ?? 0)) return;
  park(context, "no_progress", `The agent sent ${what} again, unchanged, ${plural(repeats, "time")}.`);
}

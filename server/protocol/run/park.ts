import { plural } from "@/server/protocol/text";
import type { Turn } from "@/server/protocol/turn";
import type { ParkedReason } from "./records";
import { budgetOf } from "./state";

export function park(turn: Turn, reason: ParkedReason, detail: string): void {
  turn.follow({ type: "run_parked", reason, detail, to: null });
}

/** Parks the run if it may spend no more tokens, and says whether it did. */
export function parkIfOverBudget(turn: Turn): boolean {
  const budget = budgetOf(turn.run, turn.given.settings);
  if (turn.run.tokens_spent < budget) return false;
  const spent = plural(turn.run.tokens_spent, "token");
  park(
    turn,
    "budget",
    `Models have used ${spent} on this run; its budget is ${budget.toLocaleString("en")}.`,
  );
  return true;
}

/**
 * Why model work came to nothing. An `outage` and a spent `daily_budget` pass by themselves; what is `too_long`, or
 * at which the `server_failed`, needs a person.
 */
export type Setback = {
  kind: "outage" | "too_long" | "daily_budget" | "server_failed";
  cause: string;
  tokens: number;
};

/** Parks a run whose model work came to nothing, unless it is parked for that very reason. */
export function hold(turn: Turn, { kind, cause }: Setback, outage: ParkedReason): void {
  const reason = kind === "daily_budget" || kind === "server_failed" ? kind : outage;
  if (!parkIfOverBudget(turn) && turn.run.parked?.reason !== reason) park(turn, reason, cause);
}

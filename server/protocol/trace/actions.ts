import { ROOT } from "@/server/protocol/ids";
import { badField } from "@/server/protocol/refusal";
import { refuse, type Turn } from "@/server/protocol/turn";
import { stoppedByBound } from "./bounds";
import { handOut } from "./delegate";
import { runningTrace } from "./guards";
import { parentOf, type Replan, type Trace } from "./state";

export type TakeAction = { trace: number; action_id: string; note: string | null; drop: boolean };

export function owedActionId({ number, owed }: Trace): string {
  return `${owed?.kind}-${number}-${owed?.sequence}`;
}

export function childInActionId(id: string): number | null {
  const number = /^(?:delegate|resume)-(\d{1,9})-/.exec(id)?.[1];
  return number === undefined ? null : Number(number);
}

/** One action for each batch whose replans are ready. */
export function replanActions({ replans }: Trace): { id: string; batch: number; replans: Replan[] }[] {
  const batches = new Set(
    replans.flatMap(({ ready, received_at_sequence: batch }) => (ready ? (batch ?? []) : [])),
  );
  return [...batches].map((batch) => ({
    id: `replan-${batch}`,
    batch,
    replans: replans.filter((replan) => replan.received_at_sequence === batch),
  }));
}

export function takeAction(turn: Turn, command: TakeAction): void {
  const { trace, action_id, note, drop } = command;
  const parent = runningTrace(turn, trace, "take an action");
  const replan = replanActions(parent).find(({ id }) => id === action_id);
  if (replan) {
    takeReplan(turn, replan, command);
    return;
  }

  const child = turn.state.traces.get(childInActionId(action_id) ?? ROOT);
  if (!child?.owed || parentOf(child) !== trace || owedActionId(child) !== action_id) {
    refuse("This trace has no such next action; each is taken once. Read the trace for its `next_actions`.");
  }
  const { kind, brief } = child.owed;
  if (drop) {
    if (!note) throw badField(["note"], "Say in `note` why you drop this action.");
    if (stoppedByBound(turn, kind === "resume" ? "failure_cap" : null, parent, child)) return;
    turn.emit({ type: "action_dropped", trace: child.number, note });
    return;
  }
  turn.emit({ type: "action_taken", trace: child.number, note });
  const follower = brief && { brief, goal_id: child.goal_id, external_id: null, author: child.author };
  turn.made = kind === "delegate" && follower ? handOut(turn, parent, [follower]) : [child.number];
}

function takeReplan(
  turn: Turn,
  { batch, replans }: { batch: number; replans: Replan[] },
  command: TakeAction,
): void {
  const { trace, note, drop } = command;
  if (drop) refuse("A replan cannot be dropped. Take it, with a `note` on what changes.");
  if (!note) throw badField(["note"], "Say in `note` what changes in this replan.");
  turn.emit({ type: "replan_taken", trace, batch, note });

  const questionsPlan = replans.some(
    ({ retry_from }) => retry_from === "hypothesis" || retry_from === "task_definition",
  );
  if (trace !== ROOT || turn.run.scope !== "full" || !questionsPlan) return;
  const { rounds_spent, original_cap, max_review_rounds } = turn.run;
  const by = rounds_spent + original_cap - max_review_rounds;
  if (by !== 0) turn.follow({ type: "bound_raised", bound: "rounds", by });
  turn.follow({ type: "plan_sent_back" });
}

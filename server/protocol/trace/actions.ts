import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Id, Note } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { badField, refuse } from "@/server/protocol/request-error";
import { stoppedByBound } from "./bounds";
import { handOut } from "./delegate";
import { runningTrace } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import type { Replan } from "./records";
import { parentOf, type Trace } from "./state";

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

export const takeAction = defineCommand({
  input: GetTraceInput.extend({
    action_id: Id,
    note: Note.nullish().describe("Needed for a replan (what changes) and with `drop` (why)."),
    drop: z.boolean().nullish(),
  }),
  rule(context, { action_id, note = null, drop }, { trace }: OnTrace) {
    const parent = runningTrace(context, trace, "take an action");
    const replan = replanActions(parent).find(({ id }) => id === action_id);
    if (replan) {
      if (drop) refuse("A replan cannot be dropped. Take it, with a `note` on what changes.");
      takeReplan(context, trace, replan, note);
      return;
    }

    const child = context.state.traces.get(childInActionId(action_id) ?? ROOT);
    if (!child?.owed || parentOf(child) !== trace || owedActionId(child) !== action_id) {
      refuse(
        "This trace has no such next action; each is taken once. Read the trace for its `next_actions`.",
      );
    }
    const { kind, brief } = child.owed;
    if (drop) {
      if (!note) throw badField(["note"], "Say in `note` why you drop this action.");
      if (stoppedByBound(context, kind === "resume" ? "failure_cap" : null, parent, child)) return;
      context.emit({ type: "action_dropped", trace: child.number, note });
      return;
    }
    context.emit({ type: "action_taken", trace: child.number, note });
    const follower = brief && { brief, goal_id: child.goal_id, external_id: null, author: child.author };
    context.made = kind === "delegate" && follower ? handOut(context, parent, [follower]) : [child.number];
  },
});

function takeReplan(
  context: DecisionContext,
  trace: number,
  { batch, replans }: { batch: number; replans: Replan[] },
  note: string | null,
): void {
  if (!note) throw badField(["note"], "Say in `note` what changes in this replan.");
  context.emit({ type: "replan_taken", trace, batch, note });

  const questionsPlan = replans.some(
    ({ retry_from }) => retry_from === "hypothesis" || retry_from === "task_definition",
  );
  if (trace !== ROOT || context.run.scope !== "full" || !questionsPlan) return;
  const { rounds_spent, original_cap, max_review_rounds } = context.run;
  const by = rounds_spent + original_cap - max_review_rounds;
  if (by !== 0) context.follow({ type: "bound_raised", bound: "rounds", by });
  context.follow({ type: "plan_sent_back" });
}

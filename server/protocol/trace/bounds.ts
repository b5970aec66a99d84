import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { traceId } from "@/server/protocol/ids";
import { badField, RequestError, refuse } from "@/server/protocol/request-error";
import { requirePerson } from "@/server/protocol/run/guards";
import { plural } from "@/server/protocol/text";
import { requireBuilding } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { TraceBound } from "./records";
import { type Trace, traceAt } from "./state";

function usage({ given: { settings } }: DecisionContext, bound: TraceBound, parent: Trace, child: Trace) {
  switch (bound) {
    case "revision_cap": {
      const used = child.reviews.filter(({ decision }) => decision === "REVISE_CHILD").length;
      return {
        owner: child,
        used,
        limit: settings.max_child_revisions,
        what: `was sent back ${plural(used, "time")}`,
      };
    }
    case "replan_cap": {
      const used = parent.replans_spent;
      return {
        owner: parent,
        used,
        limit: settings.max_replans,
        what: `was replanned ${plural(used, "time")}`,
      };
    }
    case "failure_cap": {
      const used = parent.children.failed ?? 0;
      const what = `has ${plural(used, "failed child", "failed children")}`;
      return { owner: parent, used, limit: settings.max_failed_children, what };
    }
  }
}

export function hasReached(
  context: DecisionContext,
  bound: TraceBound,
  parent: Trace,
  child: Trace,
): boolean {
  const { owner, used, limit } = usage(context, bound, parent, child);
  return used >= limit + (owner.extra[bound] ?? 0);
}

/** If an agent's command would pass the bound, raises the alarm, refuses the command, and says so. */
export function stoppedByBound(
  context: DecisionContext,
  bound: TraceBound | null,
  parent: Trace,
  child: Trace,
): boolean {
  if (!bound || context.given.actor.kind === "person" || !hasReached(context, bound, parent, child))
    return false;

  const { owner, what } = usage(context, bound, parent, child);
  if (!owner.attention) {
    const detail = `“${owner.title}” ${what}, and its agent asks for one more.`;
    context.follow({
      type: "trace_flagged",
      trace: owner.number,
      reason: bound,
      detail,
      child: child.number,
    });
  }
  context.error = new RequestError(
    "not_allowed",
    `Trace ${traceId(context.run.id, owner.number)} ${what}, which is its bound (${bound}). A person has been alarmed: ` +
      "wait for them to decide or grant more, or choose another decision.",
  );
  return true;
}

export const grant = defineCommand({
  input: GetTraceInput.extend({
    bound: TraceBound.nullish().describe("By default, the one that the trace ran into."),
    extra: z.int().min(1).max(1_000_000).default(1),
  }),
  rule(context, input, { trace }: OnTrace) {
    requirePerson(context);
    requireBuilding(context);
    if (context.run.scope === "plan")
      refuse("A `plan` run has no tasks to grant more to. Resume it for more rounds.");
    const bound = input.bound ?? TraceBound.safeParse(traceAt(context.state, trace).attention?.reason).data;
    if (!bound) throw badField(["bound"], "This trace has not run into a bound. Name the one to raise.");
    context.emit({ type: "trace_granted", trace, bound, by: input.extra });
  },
});

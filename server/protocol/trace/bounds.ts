import { traceId } from "@/server/protocol/ids";
import { badField, Refusal } from "@/server/protocol/refusal";
import { requirePerson } from "@/server/protocol/run/guards";
import { plural } from "@/server/protocol/text";
import { refuse, type Turn } from "@/server/protocol/turn";
import { requireBuilding } from "./guards";
import { TraceBound } from "./records";
import { type Trace, traceAt } from "./state";

function usage({ given: { settings } }: Turn, bound: TraceBound, parent: Trace, child: Trace) {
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

/** If an agent's command would pass the bound, raises the alarm, refuses the command, and says so. */
export function stoppedByBound(turn: Turn, bound: TraceBound | null, parent: Trace, child: Trace): boolean {
  if (!bound || turn.given.actor.kind === "person") return false;
  const { owner, used, limit, what } = usage(turn, bound, parent, child);
  if (used < limit + (owner.extra[bound] ?? 0)) return false;

  if (!owner.attention) {
    const detail = `“${owner.title}” ${what}, and its agent asks for one more.`;
    turn.follow({ type: "trace_flagged", trace: owner.number, reason: bound, detail, child: child.number });
  }
  turn.refusal = new Refusal(
    "not_allowed",
    `Trace ${traceId(turn.run.id, owner.number)} ${what}, which is its bound (${bound}). A person has been alarmed: ` +
      "wait for them to decide or grant more, or choose another decision.",
  );
  return true;
}

export function grant(turn: Turn, command: { trace: number; bound: TraceBound | null; extra: number }): void {
  requirePerson(turn);
  requireBuilding(turn);
  if (turn.run.scope === "plan")
    refuse("A `plan` run has no tasks to grant more to. Resume it for more rounds.");
  const bound =
    command.bound ?? TraceBound.safeParse(traceAt(turn.state, command.trace).attention?.reason).data;
  if (!bound) throw badField(["bound"], "This trace has not run into a bound. Name the one to raise.");
  turn.emit({ type: "trace_granted", trace: command.trace, bound, by: command.extra });
}

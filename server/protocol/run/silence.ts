import { plural } from "@/server/protocol/text";
import { traceAt } from "@/server/protocol/trace/state";
import { refuse, type Turn } from "@/server/protocol/turn";
import { endedMessage } from "./guards";
import { hasEnded, type Run, waitingOn } from "./state";

const HOUR = 3_600_000;
const STALL_HOURS = 1;
const ALARM_HOURS = 4;
const GONE_DAYS = 7;

/** When the agent's silence next calls for something, or null while it is not the agent's turn. */
export function silenceDue(run: Run, heardAt: string | null): Date | null {
  if (waitingOn(run) !== "agent" || run.tree.needs_person || run.stall?.alarm) return null;
  const since = Math.max(Date.parse(run.quiet_since), heardAt ? Date.parse(heardAt) : 0);
  const hours = run.scope === "plan" ? GONE_DAYS * 24 : run.stall ? ALARM_HOURS : STALL_HOURS;
  return new Date(since + hours * HOUR);
}

export function checkSilence(turn: Turn, { heard_at }: { heard_at: string | null }): void {
  const { run } = turn;
  const due = silenceDue(run, heard_at);
  if (!due || due > new Date(turn.given.at)) return;
  if (run.scope === "plan") {
    turn.emit({ type: "run_ended", status: "stopped", reason: `Its agent was gone for ${GONE_DAYS} days.` });
    return;
  }
  const alarm = run.stall !== null;
  const detail = `It is the agent's turn, and it has sent nothing for ${plural(alarm ? ALARM_HOURS : STALL_HOURS, "hour")}.`;
  turn.emit({ type: "agent_silent", reason: "stalled", detail, alarm });
}

/** Heartbeats are not events, except for the one that ends a stall. A trace with no work in hand proves nothing. */
export function heartbeat(turn: Turn, { trace }: { trace: number }): void {
  if (hasEnded(turn.run)) refuse(endedMessage(turn.run));
  if (turn.run.stall && traceAt(turn.state, trace).status === "running") turn.emit({ type: "agent_heard" });
}

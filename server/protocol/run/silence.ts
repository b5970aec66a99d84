import { defineCommand, fromServer } from "@/server/protocol/command";
import { refuse } from "@/server/protocol/request-error";
import { plural } from "@/server/protocol/text";
import { closeTree } from "@/server/protocol/trace/close";
import { GetTraceInput, type OnTrace } from "@/server/protocol/trace/inputs";
import { traceAt } from "@/server/protocol/trace/state";
import { endedMessage } from "./guards";
import { hasEnded, type Run, waitingOn } from "./state";

const HOUR = 3_600_000;
const STALL_HOURS = 1;
const ALARM_HOURS = 4;

/** Some runs never stall, and end quietly after this many days: people leave coding sessions all the time. */
function daysUntilGone({ scope, checkout }: Run): number | null {
  if (checkout) return 1;
  return scope === "plan" ? 7 : null;
}

/** When the agent's silence next calls for something, or null while it is not the agent's turn. */
export function silenceDue(run: Run, heardAt: string | null): Date | null {
  if (waitingOn(run) !== "agent" || run.tree.needs_person || run.stall?.alarm) return null;
  const since = Math.max(Date.parse(run.quiet_since), heardAt ? Date.parse(heardAt) : 0);
  const days = daysUntilGone(run);
  const hours = days ? days * 24 : run.stall ? ALARM_HOURS : STALL_HOURS;
  return new Date(since + hours * HOUR);
}

export const checkSilence = defineCommand({
  input: fromServer<{ heard_at: string | null }>(),
  rule(context, { heard_at }) {
    const { run } = context;
    const due = silenceDue(run, heard_at);
    if (!due || due > new Date(context.given.at)) return;
    const days = daysUntilGone(run);
    if (days) {
      const reason = `Its agent was gone for ${plural(days, "day")}${run.checkout ? ", so the work is not signed" : ""}.`;
      closeTree(context);
      context.emit({ type: "run_ended", status: "stopped", reason });
      return;
    }
    const alarm = run.stall !== null;
    const detail = `It is the agent's turn, and it has sent nothing for ${plural(alarm ? ALARM_HOURS : STALL_HOURS, "hour")}.`;
    context.emit({ type: "agent_silent", reason: "stalled", detail, alarm });
  },
});

/** Heartbeats are not events, except for the one that ends a stall. A trace with no work in hand proves nothing. */
export const heartbeat = defineCommand({
  input: GetTraceInput,
  rule(context, _input, { trace }: OnTrace) {
    if (hasEnded(context.run)) refuse(endedMessage(context.run));
    if (context.run.stall && traceAt(context.state, trace).status === "running")
      context.emit({ type: "agent_heard" });
  },
});

import { ROOT, traceId } from "@/server/protocol/ids";
import { endedMessage, requireActive } from "@/server/protocol/run/guards";
import { hasEnded } from "@/server/protocol/run/state";
import { refuse, type Turn } from "@/server/protocol/turn";
import { frameworkReport } from "./framework-report";
import { runningTrace } from "./guards";
import { fileReport, recordReport } from "./report";
import { isBelow, isLive, type Trace, traceAt } from "./state";

export type StopTrace = { trace: number; reason: string; no_report: boolean };

export function stopTrace(turn: Turn, { trace: number, reason, no_report }: StopTrace): void {
  const report = frameworkReport(
    no_report ? "protocol_error" : "stopped",
    traceId(turn.run.id, number),
    reason,
  );
  if (number !== ROOT) {
    const trace = runningTrace(turn, number, "be stopped");
    turn.emit({ type: "trace_stopped", trace: number, reason });
    closeTraces(turn, number, liveBelow(turn, trace));
    fileReport(turn, number, report);
    return;
  }

  if (hasEnded(turn.run)) refuse(endedMessage(turn.run));
  if (turn.given.actor.kind !== "person") requireActive(turn.run);
  turn.emit({ type: "trace_stopped", trace: ROOT, reason });
  recordReport(turn, ROOT, report);
  closeTree(turn);
  turn.emit({ type: "run_ended", status: "stopped", reason });
}

function liveBelow(turn: Turn, top: Trace): number[] {
  const below = [...turn.state.traces.values()].filter((trace) => isBelow(trace, top) && isLive(trace));
  return below.map(({ number }) => number).sort((left, right) => left - right);
}

function closeTraces(turn: Turn, trace: number, numbers: number[]): void {
  if (numbers.length > 0) turn.follow({ type: "traces_closed", trace, numbers });
}

/** Leaves nothing pending in a run that ends unfinished. */
export function closeTree(turn: Turn): void {
  if (turn.state.traces.has(ROOT))
    closeTraces(turn, ROOT, [ROOT, ...liveBelow(turn, traceAt(turn.state, ROOT))]);
}

/** Hands the root back to its agent, if it has reported. */
export function returnRoot(turn: Turn, from: Trace["status"][]): void {
  const root = turn.state.traces.get(ROOT);
  if (root && from.includes(root.status)) turn.follow({ type: "root_returned", trace: ROOT });
}

import { gateCalls } from "./gate";
import { runCalls } from "./runs";
import { serverCalls } from "./server";
import { type ClientOptions, createTransport } from "./transport";

export type { Finding } from "@/server/protocol/run/records";
export type { Plan } from "@/server/protocol/text";
export type { RunSummary, RunView as Run } from "@/server/protocol/wire/run-views";
export { CountersignError, type ErrorCode, hasCode } from "./error";
export type { GateInput, GateResult, WaitOptions } from "./gate";
export { hasEnded, type Outcome, outcomeOf, revisionOf } from "./outcome";
export type { ReviewerTest, ServerStatus } from "./server";
export type { CallOptions, ClientOptions } from "./transport";

/** Each group of calls is a file that takes the transport; a new group is one more line here. */
export function createClient(options: ClientOptions = {}) {
  const transport = createTransport(options);
  const runs = runCalls(transport);
  return { connection: transport.connection, ...serverCalls(transport), ...runs, ...gateCalls(runs) };
}

export type Client = ReturnType<typeof createClient>;

import { coverageCalls } from "./coverage/calls";
import { gateCalls } from "./gate";
import { runCalls } from "./runs";
import { serverCalls } from "./server";
import { evidenceCalls } from "./signing/calls";
import { signingCalls } from "./signing/index";
import { traceCalls } from "./traces";
import { type ClientOptions, createTransport } from "./transport";
import { workCalls } from "./work";

export type { RunSummary, RunView as Run } from "@/server/features/runs/wire";
export type { ReviewerTest, ServerStatus } from "@/server/features/system/wire";
export type { EvidenceView, Signature, WorkView } from "@/server/features/work/wire";
export type { Finding } from "@/server/protocol/run/records";
export { hasEnded } from "@/server/protocol/run/state";
export type { Plan } from "@/server/protocol/text";
export type { CoverageOptions } from "./coverage/calls";
export type { Coverage } from "./coverage/coverage";
export { CountersignError, type ErrorCode, hasCode } from "./error";
export type { GateInput, GateResult, WaitOptions } from "./gate";
export { type Outcome, outcomeOf, revisionOf } from "./outcome";
export type { FinishOptions, StartOptions } from "./signing/index";
export type { WorkOutcome, WorkResult } from "./signing/result";
export type { Brief, Child, NewChild, Report, Ruling, Trace } from "./traces";
export type { CallOptions, ClientOptions } from "./transport";
export type { Correction, Work, WorkOptions } from "./work";

/** Each group of calls is a file that takes the transport; a new group is one more line here. */
export function createClient(options: ClientOptions = {}) {
  const transport = createTransport(options);
  const runs = runCalls(transport);
  const traces = traceCalls(transport);
  const evidence = { ...evidenceCalls(transport), connection: transport.connection };
  return {
    ...evidence,
    ...signingCalls(evidence),
    ...coverageCalls(transport),
    ...serverCalls(transport),
    ...runs,
    ...gateCalls(runs),
    ...traces,
    ...workCalls(traces, (key) => traceCalls(createTransport({ ...options, key }))),
  };
}

export type Client = ReturnType<typeof createClient>;

import { z } from "zod";
import { Id, Wait } from "@/server/protocol/fields";

export const TraceInput = z.strictObject({ id: Id.describe("The trace's id.") });
export const GetTraceInput = TraceInput.extend({ wait: Wait });

/** What every rule about one trace is told: its number in the run. */
export type OnTrace = { trace: number };

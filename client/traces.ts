import type { z } from "zod";
import type * as view from "@/server/features/traces/wire";
import type { Page } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import type { takeAction } from "@/server/protocol/trace/actions";
import type { DelegateInput } from "@/server/protocol/trace/delegate";
import type * as objects from "@/server/protocol/trace/objects";
import type { submitReport } from "@/server/protocol/trace/report";
import type { reviewReport } from "@/server/protocol/trace/review";
import type { stopTrace } from "@/server/protocol/trace/stop";
import type { storeContext } from "@/server/protocol/trace/store-context";
import { poller } from "./poll";
import type { CallOptions, Transport } from "./transport";

/** What a caller writes: defaults may be left out, and the id is an argument of its own. */
type Given<Schema extends z.ZodType> = Omit<z.input<Schema>, "id">;

export type Trace = view.TraceView;
export type Child = view.Children["children"][number];
export type Brief = z.input<typeof objects.TaskBrief>;
export type Report = z.input<typeof objects.TaskReportSubmission>;
export type Ruling = z.input<typeof objects.Ruling>;
export type NewChild = z.input<typeof DelegateInput>["children"][number];

const { traces } = ROUTES;

export function traceCalls({ call }: Transport) {
  const getTrace = (id: string, query: { wait?: number } = {}, options?: CallOptions) =>
    call<Trace>(traces.get, { ...query, id }, options);
  const listTraces = (runId: string, query: Given<typeof view.ListTracesInput> = {}, options?: CallOptions) =>
    call<Page<view.TraceRow>>(traces.list, { ...query, id: runId }, options);

  return {
    getTrace,
    listTraces,
    /** Waits, across restarts of the server, until it is your turn or the trace has ended. */
    waitForTrace: poller<Trace>({
      read: getTrace,
      isWaiting: ({ waiting }) => waiting,
      waitsOnModel: ({ waits_on }) => waits_on === "model",
    }),

    /** What to pick up after a crash: every open trace of the run, each with its `next`. */
    async openTraces(runId: string, options?: CallOptions): Promise<view.TraceRow[]> {
      const rows: view.TraceRow[] = [];
      let cursor: string | null = null;
      do {
        const page = await listTraces(runId, { open: true, limit: 1000, cursor }, options);
        rows.push(...page.items);
        cursor = page.next_cursor;
      } while (cursor);
      return rows;
    },

    /** Hands out one batch. A child with an `external_id` that the parent knows is found again. */
    delegate: async (id: string, children: NewChild[], options?: CallOptions) =>
      (await call<view.Children>(traces.delegate, { id, children }, options)).children,
    report: (id: string, body: Given<typeof submitReport.input>, options?: CallOptions) =>
      call<Trace>(traces.report, { ...body, id }, options),
    /** Answers with the parent. */
    review: (parentId: string, body: Given<typeof reviewReport.input>, options?: CallOptions) =>
      call<Trace>(traces.review, { ...body, id: parentId }, options),
    /** Answers with the child that the action made or resumed, if any. */
    takeAction: async (id: string, body: Given<typeof takeAction.input>, options?: CallOptions) =>
      (await call<view.Children>(traces.act, { ...body, id }, options)).children,
    stopTrace: (id: string, body: Given<typeof stopTrace.input>, options?: CallOptions) =>
      call<Trace>(traces.stop, { ...body, id }, options),
    heartbeat: (id: string, options?: CallOptions) => call<Trace>(traces.heartbeat, { id }, options),
    getToken: async (id: string, options?: CallOptions) =>
      (await call<{ token: string }>(traces.token, { id }, options)).token,

    storeContext: (id: string, body: Given<typeof storeContext.input>, options?: CallOptions) =>
      call<objects.ContextRef>(traces.storeContext, { ...body, id }, options),
    listContext: async (id: string, options?: CallOptions) =>
      (await call<{ items: view.ContextEntry[] }>(traces.listContext, { id }, options)).items,
    readContext: (id: string, refId: string, options?: CallOptions) =>
      call<z.infer<typeof view.ContextView>>(traces.readContext, { id, ref_id: refId }, options),

    getHistory: (id: string, options?: CallOptions) =>
      call<view.TraceHistory>(traces.history, { id }, options),
    getProtocolState: (id: string, options?: CallOptions) =>
      call<view.ProtocolState>(traces.protocol, { id }, options),
  };
}

export type TraceCalls = ReturnType<typeof traceCalls>;

import type { z } from "zod";
import type * as objects from "@/server/protocol/trace/objects";
import type { Page } from "@/server/protocol/wire/common";
import type * as input from "@/server/protocol/wire/trace-inputs";
import type * as view from "@/server/protocol/wire/trace-views";
import { poller } from "./poll";
import type { CallOptions, Transport } from "./transport";

/** What a caller writes: defaults may be left out, and the id is an argument of its own. */
type Given<Schema extends z.ZodType> = Omit<z.input<Schema>, "id">;

export type Trace = view.TraceView;
export type Child = view.Children["children"][number];
export type Brief = z.input<typeof objects.TaskBrief>;
export type Report = z.input<typeof objects.TaskReportSubmission>;
export type Ruling = z.input<typeof objects.Ruling>;
export type NewChild = z.input<typeof input.DelegateInput>["children"][number];

const at = (id: string, ...rest: string[]) =>
  `/api/v1/traces/${[id, ...rest].map(encodeURIComponent).join("/")}`;

export function traceCalls({ get, post }: Transport) {
  const getTrace = (id: string, query: { wait?: number } = {}, options?: CallOptions) =>
    get<Trace>(at(id), query, options);
  const listTraces = (
    runId: string,
    query: Given<typeof input.ListTracesInput> = {},
    options?: CallOptions,
  ) => get<Page<view.TraceRow>>(`/api/v1/runs/${encodeURIComponent(runId)}/traces`, query, options);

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
      (await post<view.Children>(at(id, "children"), { children }, options)).children,
    report: (id: string, body: Given<typeof input.ReportInput>, options?: CallOptions) =>
      post<Trace>(at(id, "report"), body, options),
    /** Answers with the parent. */
    review: (parentId: string, body: Given<typeof input.ReviewInput>, options?: CallOptions) =>
      post<Trace>(at(parentId, "reviews"), body, options),
    /** Answers with the child that the action made or resumed, if any. */
    takeAction: async (
      id: string,
      { action_id, ...body }: Given<typeof input.ActionInput>,
      options?: CallOptions,
    ) => (await post<view.Children>(at(id, "actions", action_id), body, options)).children,
    stopTrace: (id: string, body: Given<typeof input.StopInput>, options?: CallOptions) =>
      post<Trace>(at(id, "stop"), body, options),
    heartbeat: (id: string, options?: CallOptions) => post<Trace>(at(id, "heartbeat"), {}, options),
    getToken: async (id: string, options?: CallOptions) =>
      (await get<{ token: string }>(at(id, "token"), {}, options)).token,

    storeContext: (id: string, body: Given<typeof input.StoreContextInput>, options?: CallOptions) =>
      post<objects.ContextRef>(at(id, "context"), body, options),
    listContext: async (id: string, options?: CallOptions) =>
      (await get<{ items: view.ContextEntry[] }>(at(id, "context"), {}, options)).items,
    readContext: (id: string, refId: string, options?: CallOptions) =>
      get<z.infer<typeof view.ContextView>>(at(id, "context", refId), {}, options),

    getHistory: (id: string, options?: CallOptions) => get<view.TraceHistory>(at(id, "history"), {}, options),
    getProtocolState: (id: string, options?: CallOptions) =>
      get<view.ProtocolState>(at(id, "protocol"), {}, options),
  };
}

export type TraceCalls = ReturnType<typeof traceCalls>;

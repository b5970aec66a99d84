import type { Page } from "@/server/protocol/wire/common";
import type {
  CreateRunInput,
  EscalateInput,
  ListRunsInput,
  SubmitPlanInput,
} from "@/server/protocol/wire/run-inputs";
import type { EventView, RevisionView, RunSummary, RunView } from "@/server/protocol/wire/run-views";
import type { CallOptions, Transport } from "./transport";

const RUNS = "/api/v1/runs";
const runPath = (id: string) => `${RUNS}/${encodeURIComponent(id)}`;

export function runCalls({ get, post }: Transport) {
  const getRun = (id: string, query: { wait?: number } = {}, options?: CallOptions) =>
    get<RunView>(runPath(id), query, options);
  const listRuns = (query: Partial<ListRunsInput> = {}, options?: CallOptions) =>
    get<Page<RunSummary>>(RUNS, query, options);

  return {
    getRun,
    listRuns,
    createRun: (input: CreateRunInput, options?: CallOptions) => post<RunView>(RUNS, input, options),
    submitPlan: (id: string, input: Omit<SubmitPlanInput, "id">, options?: CallOptions) =>
      post<RunView>(`${runPath(id)}/plans`, input, options),
    escalate: (id: string, input: Omit<EscalateInput, "id">, options?: CallOptions) =>
      post<RunView>(`${runPath(id)}/escalations`, input, options),
    getRevision: (id: string, revision: number, options?: CallOptions) =>
      get<RevisionView>(`${runPath(id)}/plans/${revision}`, {}, options),
    listEvents: (id: string, query: { cursor?: string | null; limit?: number } = {}, options?: CallOptions) =>
      get<Page<EventView>>(`${runPath(id)}/events`, query, options),

    /** The newest run with this `external_id`. */
    async findRun(external_id: string, options?: CallOptions): Promise<RunView | undefined> {
      const [newest] = (await listRuns({ external_id, limit: 1 }, options)).items;
      return newest && getRun(newest.id, {}, options);
    },
  };
}

export type RunCalls = ReturnType<typeof runCalls>;

import type { z } from "zod";
import type {
  EventView,
  ListRepositoriesInput,
  ListRunsInput,
  RevisionView,
  RunSummary,
  RunView,
} from "@/server/features/runs/wire";
import type { Page } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import type { dispute, SubmitPlanInput } from "@/server/protocol/run/submit-plan";
import type { CallOptions, Transport } from "./transport";

const { runs } = ROUTES;

export function runCalls({ call }: Transport) {
  const getRun = (id: string, query: { wait?: number } = {}, options?: CallOptions) =>
    call<RunView>(runs.get, { ...query, id }, options);
  const listRuns = (query: Partial<ListRunsInput> = {}, options?: CallOptions) =>
    call<Page<RunSummary>>(runs.list, query, options);

  return {
    getRun,
    listRuns,
    listRepositories: (query: Partial<ListRepositoriesInput> = {}, options?: CallOptions) =>
      call<Page<{ name: string }>>(runs.repositories, query, options),
    createRun: (input: CreateRunInput, options?: CallOptions) => call<RunView>(runs.create, input, options),
    submitPlan: (id: string, input: Omit<SubmitPlanInput, "id">, options?: CallOptions) =>
      call<RunView>(runs.submitPlan, { ...input, id }, options),
    escalate: (id: string, input: Omit<z.infer<typeof dispute.input>, "id">, options?: CallOptions) =>
      call<RunView>(runs.escalate, { ...input, id }, options),
    getRevision: (id: string, revision: number, options?: CallOptions) =>
      call<RevisionView>(runs.revision, { id, revision }, options),
    listEvents: (id: string, query: { cursor?: string | null; limit?: number } = {}, options?: CallOptions) =>
      call<Page<EventView>>(runs.events, { ...query, id }, options),

    /** The newest run with this `external_id`. */
    async findRun(external_id: string, options?: CallOptions): Promise<RunView | undefined> {
      const [newest] = (await listRuns({ external_id, limit: 1 }, options)).items;
      return newest && getRun(newest.id, {}, options);
    },
  };
}

export type RunCalls = ReturnType<typeof runCalls>;

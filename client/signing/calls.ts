import type { z } from "zod";
import { poller } from "@/client/poll";
import type { CallOptions, Transport } from "@/client/transport";
import type { TraceView } from "@/server/features/traces/wire";
import type { EvidenceView, WorkView } from "@/server/features/work/wire";
import { ROUTES } from "@/server/protocol/routes";
import type { reportSubAgent } from "@/server/protocol/sub-agent/report-sub-agent";
import type { reviewSubAgent } from "@/server/protocol/sub-agent/review-sub-agent";
import type { startSubAgent } from "@/server/protocol/sub-agent/start-sub-agent";
import type { addDirection } from "@/server/protocol/work/add-direction";
import type { startWork } from "@/server/protocol/work/start-work";
import type { submitEvidence } from "@/server/protocol/work/submit-evidence";

type Given<Command extends { input: z.ZodType }> = Omit<z.input<Command["input"]>, "id">;

const { work } = ROUTES;

export function evidenceCalls({ call }: Transport) {
  const getWork = (id: string, query: { wait?: number } = {}, options?: CallOptions) =>
    call<WorkView>(work.get, { ...query, id }, options);
  const waitsOnModel = ({ run }: WorkView) => run.waiting_on === "model";
  return {
    getWork,
    getEvidence: (id: string, attempt: number, options?: CallOptions) =>
      call<EvidenceView>(work.evidence, { id, attempt }, options),
    /** What the user said after the request. */
    addDirection: (id: string, body: Given<typeof addDirection>, options?: CallOptions) =>
      call<WorkView>(work.direct, { ...body, id }, options),
    setBase: (id: string, body: Given<typeof startWork>, options?: CallOptions) =>
      call<WorkView>(work.start, { ...body, id }, options),
    submitEvidence: (id: string, body: Given<typeof submitEvidence>, options?: CallOptions) =>
      call<WorkView>(work.submit, { ...body, id }, options),
    startSubAgent: (parentId: string, body: Given<typeof startSubAgent>, options?: CallOptions) =>
      call<{ id: string }>(work.startSubAgent, { ...body, id: parentId }, options),
    reportSubAgent: (id: string, body: Given<typeof reportSubAgent>, options?: CallOptions) =>
      call<TraceView>(work.reportSubAgent, { ...body, id }, options),
    reviewSubAgent: (id: string, body: Given<typeof reviewSubAgent>, options?: CallOptions) =>
      call<TraceView>(work.reviewSubAgent, { ...body, id }, options),
    /** Waits, across restarts of the server, until it is the agent's turn or the run has ended. */
    waitForWork: poller<WorkView>({
      read: getWork,
      isWaiting: ({ run }) => run.waiting_on === "model" || run.waiting_on === "person",
      waitsOnModel,
    }),
    /** The same, but it does not wait for a person. */
    waitForValidator: poller<WorkView>({ read: getWork, isWaiting: waitsOnModel, waitsOnModel }),
  };
}

export type EvidenceCalls = ReturnType<typeof evidenceCalls> & Pick<Transport, "connection">;

import type { ReviewerTest, ServerStatus } from "@/server/features/system/wire";
import { ROUTES } from "@/server/protocol/routes";
import type { CallOptions, Transport } from "./transport";

export function serverCalls({ call, health }: Transport) {
  return {
    health,
    status: (options?: CallOptions) => call<ServerStatus>(ROUTES.system.status, {}, options),
    /** Sends a small prompt to one reviewer, or to each. */
    testReviewers: (input: { reviewer?: string } = {}, options?: CallOptions) =>
      call<{ results: ReviewerTest[] }>(ROUTES.system.testReviewers, input, {
        answerSeconds: 600,
        ...options,
      }),
  };
}

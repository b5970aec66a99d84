import type { CallOptions, Transport } from "./transport";

export type ServerStatus = {
  version: string;
  database: "embedded" | "server";
  url: string;
  project: { id: string; name: string };
  has_admin: boolean;
  worker: boolean;
  reviewers: { name: string; family: string | null }[];
};

export type ReviewerTest = { name: string; ok: boolean; detail: string; duration_ms: number };

export function serverCalls({ get, post }: Transport) {
  return {
    health: (options?: CallOptions) => get<Record<string, unknown>>("/api/health", {}, options),
    status: (options?: CallOptions) => get<ServerStatus>("/api/v1/status", {}, options),
    /** Sends a small prompt to one reviewer, or to each. */
    testReviewers: (input: { reviewer?: string } = {}, options?: CallOptions) =>
      post<{ results: ReviewerTest[] }>("/api/v1/reviewers/test", input, { answerSeconds: 600, ...options }),
  };
}

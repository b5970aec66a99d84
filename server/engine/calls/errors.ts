import { type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";
import { ZodError } from "zod";
import { log } from "@/server/log";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { RequestError, type RequestErrorCode } from "@/server/protocol/request-error";

export const TRPC_CODES: Record<RequestErrorCode, TRPC_ERROR_CODE_KEY> = {
  bad_input: "BAD_REQUEST",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  not_allowed: "CONFLICT",
  stale: "CONFLICT",
  idempotency_conflict: "CONFLICT",
  version_mismatch: "PRECONDITION_FAILED",
  too_large: "PAYLOAD_TOO_LARGE",
  rate_limited: "TOO_MANY_REQUESTS",
  unavailable: "SERVICE_UNAVAILABLE",
};

const MOST_ISSUES = 200;

/** What the caller is told. A fault of ours is logged, and its details stay here. */
export function requestErrorOf(error: unknown): RequestError {
  const cause = error instanceof TRPCError ? (error.cause ?? error) : error;
  if (cause instanceof RequestError) return cause;
  if (error instanceof TRPCError && error.code !== "INTERNAL_SERVER_ERROR") {
    if (!(cause instanceof ZodError))
      return new RequestError(error.code === "NOT_FOUND" ? "not_found" : "bad_input", error.message);
    const issues = issuesOf(cause);
    return new RequestError(
      "bad_input",
      `Fix this and send it again. ${describeIssues(issues)}`,
      issues.slice(0, MOST_ISSUES),
    );
  }
  log.error({ err: cause }, "A call failed");
  return new RequestError(
    "unavailable",
    "The server could not finish this call. Try again; an agent should keep its Idempotency-Key.",
  );
}

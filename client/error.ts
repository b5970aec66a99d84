import type { Issue, RefusalCode } from "@/server/protocol/refusal";

/** The server's own codes, and those of calls that got no answer from it. */
export type ErrorCode = RefusalCode | "internal" | "unreachable" | "bad_response" | "no_key";

export class CountersignError extends Error {
  override readonly name = "CountersignError";
  readonly code: ErrorCode;
  readonly issues: Issue[];
  /** The HTTP status, where there was an answer. */
  readonly status: number | undefined;
  readonly retryAfterSeconds: number;

  constructor(
    fault: {
      code: ErrorCode;
      message: string;
      issues?: Issue[];
      status?: number;
      retryAfterSeconds?: number;
    },
    options?: ErrorOptions,
  ) {
    super(fault.message, options);
    this.code = fault.code;
    this.issues = fault.issues ?? [];
    this.status = fault.status;
    this.retryAfterSeconds = fault.retryAfterSeconds ?? 0;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CountersignError {
  return error instanceof CountersignError && codes.includes(error.code);
}

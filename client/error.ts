import type { Issue, RequestErrorCode } from "@/server/protocol/request-error";

/** The server's own codes, and those of calls that got no answer from it. */
export type ErrorCode = RequestErrorCode | "internal" | "unreachable" | "bad_response" | "no_key";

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

/** What listens at the address of this machine's server is something else. */
export class WrongServer extends CountersignError {
  constructor(url: string) {
    super({
      code: "unreachable",
      message: `Another program listens at ${url}: it cannot prove that it is this machine's Countersign server, so it was sent no key and no plan. Stop that program (or restart a Countersign server that is older than this command), or move with \`PORT=NUMBER countersign setup\`.`,
    });
  }
}

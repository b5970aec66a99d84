/** Every way a call can be refused, with its HTTP status. */
export const ERROR_STATUS = {
  bad_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  not_allowed: 409,
  stale: 409,
  idempotency_conflict: 409,
  version_mismatch: 412,
  too_large: 413,
  rate_limited: 429,
  unavailable: 503,
} as const;

export type RequestErrorCode = keyof typeof ERROR_STATUS;
export type Issue = { path: (string | number)[]; message: string };
export type RequestErrorBody = { code: RequestErrorCode; message: string; issues?: Issue[] };

/** A "no" whose message tells the caller what to do instead. */
export class RequestError extends Error {
  constructor(
    readonly code: RequestErrorCode,
    message: string,
    readonly issues?: Issue[],
  ) {
    super(message);
  }

  toJSON(): RequestErrorBody {
    return { code: this.code, message: this.message, ...(this.issues && { issues: this.issues }) };
  }
}

export function badField(path: Issue["path"], message: string): RequestError {
  return new RequestError("bad_input", message, [{ path, message }]);
}

/** For what the present state does not allow. */
export function refuse(message: string): never {
  throw new RequestError("not_allowed", message);
}

/** For what this caller may not do. */
export function forbid(message: string): never {
  throw new RequestError("forbidden", message);
}

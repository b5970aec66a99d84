/** Every way a call can be refused, with its HTTP status. */
export const REFUSAL_STATUS = {
  bad_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  not_allowed: 409,
  stale: 409,
  idempotency_conflict: 409,
  too_large: 413,
  rate_limited: 429,
  unavailable: 503,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;
export type Issue = { path: (string | number)[]; message: string };
export type RefusalBody = { code: RefusalCode; message: string; issues?: Issue[] };

/** A "no" whose message tells the caller what to do instead. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly issues?: Issue[],
  ) {
    super(message);
  }

  toJSON(): RefusalBody {
    return { code: this.code, message: this.message, ...(this.issues && { issues: this.issues }) };
  }
}

export function badField(path: Issue["path"], message: string): Refusal {
  return new Refusal("bad_input", message, [{ path, message }]);
}

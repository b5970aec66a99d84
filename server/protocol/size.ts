import { LIMITS } from "./limits";
import { type Issue, RequestError } from "./request-error";

export function byteSize(value: unknown): number {
  return Buffer.byteLength(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
}

export function requireWithin(bytes: number, limit: number, what: string, path: Issue["path"]): void {
  if (bytes <= limit) return;
  const message = `${what} has ${bytes.toLocaleString("en")} bytes; the limit is ${limit / 2 ** 20} MB. Shorten or split it.`;
  throw new RequestError("too_large", message, [{ path, message }]);
}

/** Hands back a report, a brief, an anchor or a context item that is within its limit. */
export function withinDocumentLimit<T>(value: T, what: string, path: Issue["path"]): T {
  requireWithin(byteSize(value), LIMITS.documentBytes, what, path);
  return value;
}

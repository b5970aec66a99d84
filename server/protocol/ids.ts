const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function isUuid(id: string): boolean {
  return UUID.test(id);
}

/** A UUID of version 7 opens with the time at which it was made. */
export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}

/** Traces are numbered within their run, from the root's 0, so the rules need no source of ids. */
export const ROOT = 0;

export function traceId(runId: string, number: number): string {
  return `${runId}_${number}`;
}

export function parseTraceId(id: string): { runId: string; number: number } | null {
  const [, runId = "", number] = /^(.{36})_(0|[1-9]\d{0,8})$/.exec(id) ?? [];
  return isUuid(runId) ? { runId, number: Number(number) } : null;
}

/** Days are YYYY-MM-DD in UTC, and both ends count. */
export type Period = { from?: string; to?: string };
export type Span = { monthly: boolean; from: string; to: string };

const DAY_MS = 86_400_000;

export function dayAt(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}

export function addDays(day: string, days: number): string {
  return dayAt(Date.parse(day) + days * DAY_MS);
}

export function monthStart(day: string): string {
  return `${day.slice(0, 8)}01`;
}

export function monthEnd(day: string): string {
  return dayAt(Date.UTC(Number(day.slice(0, 4)), Number(day.slice(5, 7)), 0));
}

/** Ids open with their time, so a day's runs are one stretch of an index: from the first, up to the second. */
export function idsOfDay(day: string): [string, string] {
  const lowest = (ms: number) =>
    ms.toString(16).padStart(12, "0").replace(/^.{8}/, "$&-").concat("-0000-0000-000000000000");
  return [lowest(Date.parse(day)), lowest(Date.parse(day) + DAY_MS)];
}

export const EVER = { from: "1970-01-01", to: "2999-12-31" };

/** A period as whole months with the odd days at either end, so that a long one reads few rows. */
export function spansOf({ from = EVER.from, to = EVER.to }: Period): Span[] {
  const first = from === monthStart(from) ? from : addDays(monthEnd(from), 1);
  const last = to === monthEnd(to) ? to : addDays(monthStart(to), -1);
  if (first > last) return [{ monthly: false, from, to }];
  return [
    { monthly: false, from, to: addDays(first, -1) },
    { monthly: true, from: first, to: last },
    { monthly: false, from: addDays(last, 1), to },
  ].filter((span) => span.from <= span.to);
}

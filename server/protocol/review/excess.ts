/** A reply passes one of the limits, and is not read. */
export type Excess = { kind: "excess"; why: string };

export function excessOf(count: number, limit: number, what: string): Excess | null {
  if (count <= limit) return null;
  return { kind: "excess", why: `it has more than ${limit.toLocaleString("en")} ${what}` };
}

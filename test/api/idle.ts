import { expect } from "vitest";
import { SOON } from "@/test/escalation";
import type { TestServer } from "@/test/harness/in-process";

/** Until no job is running or due, so that none reaches a model or a receiver at a moment that nobody expects. */
export async function untilIdle({ app }: TestServer): Promise<void> {
  const text = "SELECT name, data FROM pgboss.job WHERE state <= 'active' AND start_after <= now()";
  await expect.poll(() => app.db.query({ text }), SOON).toEqual([]);
}

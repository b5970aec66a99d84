import { randomUUID } from "node:crypto";
import { startBaseline } from "@/client/evidence/baseline";
import { readChange } from "@/client/evidence/change";
import { describeCheckout, openCheckout } from "@/client/evidence/checkout";
import { bearer, type Json, KEY } from "./harness/caller";
import type { TestServer } from "./harness/in-process";
import type { Repository } from "./repository";
import { check } from "./sample-evidence";

export const numberedLines = (count: number, name = "line") =>
  Array.from({ length: count }, (_, line) => `${name} ${line}\n`).join("");

export function editLine(repository: Repository, file: string, from: string, to: string): void {
  repository.write({ [file]: repository.read(file).replace(`${from}\n`, `${to}\n`) });
}

/** Has what `act` changes in the repository judged, on real evidence, and answers with the run's work. */
export async function judgeChange(
  server: TestServer,
  { root }: Repository,
  act: () => unknown,
  { checks = [check()], key = KEY, run = {} } = {},
): Promise<Json> {
  const agent = bearer(server.url, key);
  const checkout = await openCheckout(root);
  const [facts, { baseline }] = await Promise.all([describeCheckout(checkout), startBaseline(checkout)]);
  await act();
  const { change } = await readChange(checkout, baseline, []);
  const request = `Change it, ${randomUUID()}.`;
  const { id } = await agent.post("/runs", { scope: "tasks", request, checkout: facts, wait: 20, ...run });
  await agent.post(`/runs/${id}/base`, { base: { ...facts, tree: baseline.base } });
  return agent.post(`/runs/${id}/evidence`, { attempt: 1, evidence: { ...change, checks }, wait: 20 });
}

import { afterAll, beforeAll, expect, test } from "vitest";
import { type Gate, safePlan, startGate } from "@/test/command";
import { approve, validates } from "@/test/harness/models";
import { ANCHOR, report } from "@/test/work";

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
  gate.models.script(({ prompt }) =>
    prompt.startsWith("You are validating") ? validates(prompt) : approve(),
  );
});
afterAll(() => gate.stop());

test("an approved run that is not built yet is told from a completed one", async () => {
  const { agent } = gate.server;
  const start = (title: string, scope: string) =>
    agent.post("/runs", { scope, anchor: ANCHOR, title, plan: safePlan(title), wait: 20 });
  const [unbuilt, built] = [await start("Unbuilt", "full"), await start("Built", "full")];
  await start("Planned", "plan");
  await agent.post(`/traces/${built.root_trace_id}/report`, { attempt: 1, report: report(), wait: 20 });

  const printed = async (...words: string[]) => (await gate.box.run(words)).stdout;
  const rows = (await printed("list")).split("\n").map((line) => line.split(/ {2,}/));
  expect(Object.fromEntries(rows.slice(1).map((cells) => [cells.at(-1), cells[1]]))).toEqual({
    Unbuilt: "approved, not built yet",
    Built: "completed",
    Planned: "approved",
  });
  expect(await printed("show", unbuilt.id)).toMatch(/^State +approved, not built yet$/m);
  expect(await printed("show", built.id)).toMatch(/^State +completed$/m);
  expect(await printed("wait", unbuilt.id)).toContain("not completed yet");
});

import { afterAll, beforeAll, expect, test } from "vitest";
import type { Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { isChecklist, startMockModels } from "@/test/harness/models";
import { judgesWork, observedRuns } from "@/test/observed-runs";
import { operatorOn } from "@/test/records";
import { BASE, CHECKOUT } from "@/test/sample-evidence";

let server: TestServer;
let models: Json;
let runs: ReturnType<typeof observedRuns>;
const ITEM = { kind: "criterion", text: "Logins are limited.", quote: "Stop the flood of logins." };
beforeAll(async () => {
  models = await startMockModels();
  models.script((call) => (isChecklist(call.prompt) ? { items: [ITEM] } : judgesWork(call)));
  server = await startTestServer(models.variables("compatible:scripted"));
  runs = observedRuns(server);
});
afterAll(async () => {
  await server.stop();
  await models.close();
});

const carry = (plan_of: string, fields = {}) =>
  server.agent.send("POST", "/runs", { scope: "full", checkout: CHECKOUT, plan_of, ...fields });

test("a run takes over a stopped run's plan, words and checklist with no model call, and its record holds", async () => {
  const source = await runs.start();
  await server.agent.post(`/runs/${source.id}/directions`, { text: "Skip step 3." });
  await expect
    .poll(async () => (await server.agent.get(`/runs/${source.id}/work`)).checklist.status)
    .toBe("frozen");
  await server.agent.post(`/traces/${source.run.root_trace_id}/stop`, { reason: "Gone home." });
  const calls = models.calls.length;
  const { id } = (await carry(source.id, { pull_request: "https://git.example.com/shop/pull/7" })).body;
  const work = await server.agent.post(`/runs/${id}/base`, { base: BASE });
  expect(work).toMatchObject({
    checklist: { status: "frozen", items: [ITEM] },
    run: {
      approved_in: source.id,
      approved_by: source.run.approved_by,
      request: source.run.request,
      directions: [{ text: "Skip step 3." }],
    },
  });
  expect(models.calls.length).toBe(calls);

  expect((await runs.submit(work)).signature).toMatchObject({ rests_on: "observed" });
  expect((await server.admin.get(`/runs/${source.id}/copies`)).items).toMatchObject([{ id }]);
  const operator = operatorOn(server.settings);
  await operator.import(await operator.export(id));
  expect(await operator.verify()).toMatchObject({ findings: [] });
});

test("no approval is carried from a plan that was refused, there or in another run", async () => {
  expect((await carry((await runs.plan({ plan: "Take a risky step." })).id)).body.message).toContain(
    "No plan stands approved",
  );
  const [kept, rejected] = [await runs.plan({ plan: "# Twice" }), await runs.plan({ plan: "# Twice" })];
  await server.decide(rejected, "reject", { reason: "No." });
  expect((await carry(rejected.id)).status).toBe(409);
  expect((await carry(kept.id)).body).toMatchObject({
    approved_revision: null,
    attention: { reason: "refused_before" },
  });
});

test.each([
  { plan: "Another plan" },
  { request: "Other words" },
  { scope: "tasks" },
  { pull_request: "javascript:alert(1)" },
])("%o is refused beside plan_of", async (fields) => {
  expect((await carry((await runs.plan()).id, fields)).status).toBe(400);
});

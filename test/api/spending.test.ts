import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { MOST_TESTS_AN_HOUR } from "@/server/features/system/test-reviewers";
import { SOON } from "@/test/escalation";
import { DATABASE_KINDS, type DatabaseKind } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { hang, type MockModels, startMockModels } from "@/test/harness/models";
import { type Receivers, startReceivers } from "@/test/receivers";
import { GOAL, PLANNER, pipeline, REVIEWER } from "@/test/scripted-agents";
import { addProject, auditOf, DEFAULT_PROJECT } from "@/test/team";
import { ANCHOR, report } from "@/test/work";
import { untilIdle } from "./idle";

let models: MockModels;
let receivers: Receivers;
let server: TestServer;
beforeAll(async () => {
  [models, receivers] = await Promise.all([startMockModels(), startReceivers()]);
});
afterEach(async () => {
  await server.stop();
  receivers.reset();
});
afterAll(() => Promise.all([models.close(), receivers.close()]));

async function serve(variables = {}, kind: DatabaseKind = "server") {
  models.script(pipeline());
  models.calls.length = 0;
  const settings = { ...receivers.variables, ...models.variables(REVIEWER), COUNTERSIGN_PLANNER: PLANNER };
  server = await startTestServer({ ...settings, ...variables }, kind);
}

const SETTINGS = `/projects/${DEFAULT_PROJECT}/settings`;
const spentToday = async () => (await server.admin.get(SETTINGS)).tokens_spent_today;
const send = (plan: string, caller = server.agent) =>
  caller.post("/runs", { scope: "plan", plan, wait: 20, until: "verdict" });
const statusesOf = (runs) =>
  Promise.all(runs.map(async ({ id }) => (await server.admin.get(`/runs/${id}`)).status));

/** A review of each kind of model work, under a budget that the first plan has used up. */
async function holdEveryKind() {
  await server.admin.post(SETTINGS, { daily_token_budget: 10 });
  const first = await send("# The first");
  expect([first.status, await spentToday()]).toEqual(["completed", first.tokens_spent]);

  const plan = await send("# The second");
  const task = await server.agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
  await server.agent.post(`/traces/${task.root_trace_id}/report`, { attempt: 1, report: report() });
  const builtin = await server.agent.post("/runs", { scope: "plan", builtin: true, anchor: GOAL });
  const inbox = async () => (await server.admin.get("/inbox")).items;
  await expect.poll(inbox, SOON).toMatchObject([{ reason: "daily_budget", alarm: true, shared_by: 3 }]);
  return { first, plan, task, builtin };
}

test.each(DATABASE_KINDS)(
  "a spent budget holds all model work under one alarm, until it is raised (%s)",
  async (kind) => {
    await serve({}, kind);
    expect((await server.admin.get(SETTINGS)).settings.daily_token_budget).toBe(50_000_000);
    const { first, plan, task, builtin } = await holdEveryKind();
    expect(plan).toMatchObject({ parked_reason: "daily_budget", rounds_spent: 0 });
    expect((await server.agent.post("/reviewers/test")).results).toMatchObject([
      { ok: false, detail: expect.stringContaining("daily budget") },
    ]);
    await server.admin.post(`/runs/${first.id}/purge`, { reason: "It gives nothing back." });
    await untilIdle(server);
    await server.restart();
    await untilIdle(server);
    expect(models.calls).toHaveLength(1);
    expect(
      receivers.posts.filter(({ path }) => path === "/hook").map(({ body }) => body.data.reason),
    ).toEqual(["daily_budget"]);

    await server.admin.post(SETTINGS, { daily_token_budget: 1e6 });
    await expect.poll(() => statusesOf([plan, task, builtin]), SOON).toEqual(Array(3).fill("completed"));
    expect((await server.admin.get("/inbox")).items).toEqual([]);
  },
);

test("people decide meanwhile, other projects go on, and the next day is a new budget", async () => {
  await serve();
  const { plan, task, builtin } = await holdEveryKind();
  await server.decide(plan, "approve");
  await server.admin.post(`/traces/${task.root_trace_id}/validation`, {
    attempt: 1,
    outcome: "passed",
    reason: "Fine.",
  });
  expect(await statusesOf([plan, task, builtin])).toEqual(["completed", "completed", "parked"]);
  expect((await send("# Elsewhere", (await addProject(server)).admin)).status).toBe("completed");

  await server.configure({ daily_token_budget: 100_000 });
  await server.app.db.query({ text: "UPDATE spending SET day = '2020-01-01', tokens = 1000000" });
  await server.app.db.query({ text: "UPDATE pgboss.job SET start_after = now()" });
  await expect.poll(() => statusesOf([builtin]), SOON).toEqual(["completed"]);
});

test("tests of reviewers are limited, paid from the budget and audited, and keys use up no person's", async () => {
  await serve();
  const burst = Array.from({ length: 60 }, () => server.agent.send("POST", "/reviewers/test", {}));
  const statuses = (await Promise.all(burst)).map(({ status }) => status);
  const passed = statuses.filter((status) => status === 200).length;
  // Twice the limit where the hour turns just now.
  expect(passed).toBeGreaterThanOrEqual(MOST_TESTS_AN_HOUR);
  expect(passed).toBeLessThanOrEqual(MOST_TESTS_AN_HOUR * (new Date().getUTCMinutes() === 0 ? 2 : 1));
  expect([new Set(statuses), models.calls.length]).toEqual([new Set([200, 429]), passed]);

  const audited = (await auditOf(server.admin)).flatMap(
    (line) => /tested 1 model, for (\d+) tokens/.exec(line)?.[1] ?? [],
  );
  expect([audited.length, await spentToday()]).toEqual([passed, passed * Number(audited[0])]);
  expect((await server.admin.post("/reviewers/test")).results).toMatchObject([{ ok: true }]);
});

test("a test whose caller leaves is counted all the same", async () => {
  await serve();
  const leaving = new AbortController();
  models.script(async () => {
    leaving.abort();
    await sleep(200);
    return { ok: true };
  });
  const { headers } = server.agent;
  const call = fetch(`${server.url}/api/v1/reviewers/test`, {
    method: "POST",
    headers,
    signal: leaving.signal,
  });
  await expect(call).rejects.toThrow();
  await expect.poll(spentToday, SOON).toBeGreaterThan(0);
});

test("a time-out counts as spent tokens, and is retried ever more rarely", async () => {
  await serve({ COUNTERSIGN_REVIEW_TIMEOUT: "1" });
  models.script(() => hang());
  const run = await send("# Slow");
  const promptTokens = models.calls[0].prompt.length / 4;
  expect(run.parked_reason).toBe("reviewer_unavailable");
  expect(run.tokens_spent).toBeGreaterThan(2 * promptTokens);
  expect(await spentToday()).toBe(run.tokens_spent);

  const { db } = server.app;
  await db.query({
    text: `UPDATE pgboss.job SET data = data || '{"outages": 12}', start_after = now() WHERE name = 'review'`,
  });
  const text =
    "SELECT extract(epoch FROM start_after - created_on)::int AS seconds FROM pgboss.job WHERE name = 'review'";
  await expect.poll(() => db.query({ text }), SOON).toEqual([{ seconds: 3600 }]);
});

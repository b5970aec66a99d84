import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Sql } from "@/server/db/sql";
import { insertEvents, linksIn, rowsOf } from "@/server/engine/store/events";
import { bearer, type Json, KEY } from "@/test/harness/caller";
import { startInProcess, startTestServer, type TestServer } from "@/test/harness/in-process";
import { approve, type MockModels, refuse, startMockModels } from "@/test/harness/models";

let models: MockModels;
let server: TestServer;

beforeEach(async () => {
  models = await startMockModels();
  models.script(({ prompt }) => (prompt.includes("Risky") ? refuse("No way back") : approve(prompt)));
  server = await startTestServer(models.variables("openai:gpt-test"));
  await server.configure({ spot_check_percent: 100 });
});

afterEach(async () => {
  await server.stop();
  await models.close();
});

const submit = (plan: string, agent = server.agent) => agent.post("/runs", { scope: "plan", plan, wait: 20 });
const openChecks = async (): Promise<Json[]> => (await server.admin.get("/checks?limit=1000")).items;
const answer = (check: Json, verdict: string) =>
  server.admin.post(`/checks/${check.id}/answer`, { answer: verdict });

test("approvals and refusals are checked alike, with nothing to tell them apart, and hold nothing up", async () => {
  const runs = [await submit("Fine"), await submit("Risky")];
  expect(runs.map(({ status, waiting_on }) => [status, waiting_on])).toEqual([
    ["completed", "nobody"],
    ["active", "agent"],
  ]);
  const checks = await openChecks();
  const listed = { id: expect.any(String), created_at: expect.any(String) };
  const blind = { ...listed, anchor: null, conventions: "", attachments: [], result: null };
  expect(checks).toEqual([listed, listed]);
  expect(await Promise.all(checks.map(({ id }) => server.admin.get(`/checks/${id}`)))).toEqual([
    { ...blind, plan: "Risky" },
    { ...blind, plan: "Fine" },
  ]);
  for (const { id } of runs) expect(JSON.stringify(checks)).not.toContain(id);
  expect((await server.admin.get("/inbox")).items).toEqual([]);
});

test("an answer shows the verdict, counts once, and offers to revoke only an approval that it goes against", async () => {
  const [doubted] = [await submit("Fine"), await submit("Fine too"), await submit("Risky")];
  const [refusal, upheld, approval] = await openChecks();

  expect((await answer(refusal, "approve")).result).toMatchObject({
    verdict: "request_changes",
    findings: [{ title: "No way back" }],
    revoke: null,
  });
  expect((await answer(upheld, "approve")).result.revoke).toBeNull();
  const { result } = await answer(approval, "request_changes");
  expect(result).toMatchObject({ verdict: "approve", run_id: doubted.id });
  expect(await server.admin.get(`/runs/${doubted.id}`)).toMatchObject({
    status: "completed",
    version: doubted.version,
  });
  await expect(answer(approval, "approve")).rejects.toThrow("answered already");
  expect(await openChecks()).toEqual([]);

  await server.decide({ id: result.run_id, ...result.revoke }, "request_changes", {
    reason: "It skips the backup.",
  });
  expect((await server.admin.get(`/checks/${approval.id}`)).result.revoke).toBeNull();
  expect((await server.admin.get("/insights")).trust).toMatchObject({
    agreement: { count: 1, of: 3 },
    agreement_on_approvals: { count: 1, of: 2 },
    agreement_on_refusals: { count: 0, of: 1 },
    revoked: { count: 1, of: 2 },
  });
});

test("the project's share is drawn, and replicas that count at once count each run once", async () => {
  await server.configure({ spot_check_percent: 30 });
  const second = await startInProcess(server.settings);
  try {
    const agents = [server.agent, bearer(`http://127.0.0.1:${second.port}`, KEY)];
    for (let wave = 1; wave <= 5; wave++) {
      await Promise.all(
        Array.from({ length: 20 }, (_, n) =>
          submit(`${n < 5 ? "Risky" : "Fine"} ${wave}.${n}`, agents[n % 2]),
        ),
      );
      for (const { runs, trust } of await Promise.all(agents.map((agent) => agent.get("/insights"))))
        expect([runs, trust.refused.count, trust.refused.of]).toEqual([20 * wave, 5 * wave, 20 * wave]);
    }
  } finally {
    await second.stop();
  }
  // Chance puts it outside these bounds less than once in a million runs.
  const drawn = (await openChecks()).length;
  expect([drawn >= 7, drawn <= 57]).toEqual([true, true]);
});

test("a long run is counted on from where its tally stopped", async () => {
  const anchor = { objective: "Build it", completion_criteria: ["It works"] };
  const run = await server.agent.post("/runs", { scope: "tasks", anchor });
  const note = () =>
    server.agent.post(`/traces/${run.root_trace_id}/context`, {
      content: `Note ${Math.random()}`,
      source: "A log",
      kind: "log",
      summary: "A note",
    });
  await Promise.all(Array.from({ length: 30 }, note));
  await server.admin.get("/insights");

  await server.agent.post(`/runs/${run.id}/escalations`, { reason: "Help" });
  const query = vi.spyOn(server.app.db, "query");
  expect((await server.admin.get("/insights")).parking.any.count).toBe(1);
  const rows = query.mock.settledResults.flatMap(({ value }) => value).filter((row) => row?.hashes);
  const answers = JSON.stringify(rows.flatMap(linksIn));
  expect([answers.includes("run_parked"), answers.includes("context_stored")]).toEqual([true, false]);
});

test("more events than are read in one go are each counted once, and an outage's tokens have no price", async () => {
  const { id, project_id, sequence } = await submit("Fine");
  await server.admin.post(`/projects/${project_id}/prices`, {
    prices: [{ reviewer: "openai:gpt-test", input: 1, output: 1 }],
  });
  const before = (await server.admin.get("/insights")).spending;
  const links = Array.from({ length: 4500 }, (_, index) => {
    const event = { type: "tokens_spent", tokens: 1, sequence: sequence + index + 1 };
    return { sequence: event.sequence, hash: Buffer.alloc(32), data: JSON.stringify(event) };
  });
  const sql = new Sql();
  const head = `UPDATE runs SET sequence = sequence + 4500 WHERE id = ${sql.bind(id, "uuid")} RETURNING id`;
  await server.app.db.query(sql.statement(`WITH head AS (${head}) ${insertEvents(sql, rowsOf(links))}`));
  expect((await server.admin.get("/insights")).spending).toMatchObject({
    tokens: before.tokens + 4500,
    cost: null,
    priced_cost: before.cost,
  });
});

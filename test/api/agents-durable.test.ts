import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { stepJob } from "@/server/features/agents/agent-jobs";
import { bearer, KEY, signIn, UNATTENDED } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startInProcess, startTestServer } from "@/test/harness/in-process";
import { callTools, hang, startMockModels } from "@/test/harness/models";
import { ServerProcess } from "@/test/harness/processes";
import { agentIn, builds, GOAL, PLANNER, pipeline, REVIEWER, storesDocument } from "@/test/scripted-agents";
import { brief } from "@/test/work";

const PATIENT = { timeout: 45_000 };

async function startModels() {
  const models = await startMockModels();
  onTestFinished(() => models.close());
  return { models, variables: { ...models.variables(REVIEWER), COUNTERSIGN_PLANNER: PLANNER } };
}

test("a run three levels deep is killed in the middle of a step, and finishes with nothing doubled", async () => {
  const { models, variables } = await startModels();
  const database = await freshDatabase("server");
  const settings = { ...database.variables, ...UNATTENDED, ...variables };
  const sql = new pg.Client(settings.DATABASE_URL);
  await sql.connect();
  const first = new ServerProcess(settings);
  let second: Awaited<ReturnType<typeof startInProcess>> | undefined;
  onTestFinished(async () => {
    await Promise.all([first.stop("SIGKILL"), second?.stop(), sql.end()]);
    await database.remove();
  });
  const { url } = await first.start();

  // At the kill, part 1 has delegated and hangs on its next call, and part 2 is waiting for the model.
  let killed = false;
  const builder = async ({ trace }) => {
    if (trace.title === "Part 2" && !killed) return hang();
    if (trace.title !== "Part 1" || trace.step > 1) return builds(trace, 2);
    await sql.query("BEGIN; LOCK TABLE context_items IN EXCLUSIVE MODE");
    const children = [1, 2].map((part) => ({ brief: brief(`Part 1.${part}`) }));
    return callTools(
      ["delegate", { children }],
      storesDocument("first.md", "One"),
      storesDocument("second.md", "Two"),
    );
  };
  models.script(pipeline({ builder }));
  const [agent, admin] = [bearer(url, KEY), await signIn(url)];
  const { id } = await agent.post("/runs", { scope: "full", builtin: true, request: "A restore guide" });
  const read = () => agent.get(`/runs/${id}`);
  await expect.poll(read, PATIENT).toMatchObject({ proposed_anchor: GOAL });
  await admin.post(`/runs/${id}/anchor`, { anchor: GOAL });
  const blocked = "SELECT FROM pg_locks WHERE NOT granted AND relation = to_regclass('context_items')";
  const asked = (title: string) =>
    models.calls.map(agentIn).filter((call) => call?.trace?.title === title && call.trace.step === 1).length;
  await expect
    .poll(async () => (await sql.query(blocked)).rowCount * asked("Part 2"), PATIENT)
    .toBeGreaterThan(0);

  const child = first.stop("SIGKILL");
  expect((await child).signal).toBe("SIGKILL");
  killed = true;
  await sql.query("COMMIT");
  second = await startInProcess({ ...settings, PORT: new URL(url).port });
  await expect.poll(read, PATIENT).toMatchObject({ status: "completed", trace_count: 7, revision: 1 });

  expect([asked("Part 1"), asked("Part 2")]).toEqual([1, 2]);
  const list = async (what: string) => (await agent.get(`/runs/${id}/${what}?limit=1000`)).items;
  expect((await list("traces")).map(({ depth, status }) => `${depth} ${status}`).sort()).toEqual(
    [0, 1, 1, 2, 2, 2, 2].map((depth) => `${depth} accepted`),
  );
  expect((await list("documents")).map(({ name }) => name).sort()).toEqual(
    ["Part 1.1", "Part 1.2", "Part 2.1", "Part 2.2", "Part 2", "first", "guide", "second"].map(
      (name) => `${name}.md`,
    ),
  );
  const events = await list("events");
  const count = (wanted: string) => events.filter(({ type }) => type === wanted).length;
  expect(["children_delegated", "report_filed", "report_reviewed"].map(count)).toEqual([3, 7, 6]);
  const steps = new Set(
    models.calls
      .map(agentIn)
      .flatMap((call) => (call ? `${call.role} ${call.trace_id} ${call.trace?.step}` : [])),
  );
  expect(count("agent_stepped")).toBe(steps.size);
}, 120_000);

test("two replicas, woken over and over, take each step once and one at a time on a trace", async () => {
  const { models, variables } = await startModels();
  const first = await startTestServer(variables);
  const second = await startInProcess(first.settings);
  onTestFinished(async () => {
    await second.stop();
    await first.stop();
  });
  const builder = async ({ trace }) => {
    const number = Number(trace.id.split("_")[1]);
    for (const { app } of [second, first, second]) {
      const job = stepJob(trace.run_id, number);
      app.slots.claim([job]);
      await app.queue.add([job]);
      app.slots.settle([job], true);
    }
    return builds(trace, 2);
  };
  models.script(pipeline({ builder }));
  const { id } = await first.agent.post("/runs", { scope: "tasks", builtin: true, anchor: GOAL });
  await expect
    .poll(() => first.agent.get(`/runs/${id}`), PATIENT)
    .toMatchObject({ status: "completed", trace_count: 7 });

  const steps = models.calls
    .map(agentIn)
    .flatMap((call) => (call ? `${call.trace_id} ${call.trace.step}` : []));
  expect(new Set(steps).size).toBe(steps.length);
  await expect
    .poll(() => first.app.db.query({ text: "SELECT FROM pgboss.job WHERE name = 'agent'" }), PATIENT)
    .toEqual([]);
});

test("one job slot is enough for a tree, on the embedded database", async () => {
  const { models, variables } = await startModels();
  const server = await startTestServer({ ...variables, COUNTERSIGN_REVIEW_CONCURRENCY: "1" }, "embedded");
  onTestFinished(() => server.stop());
  models.script(pipeline({ builder: ({ trace }) => builds(trace, 2) }));
  const { id } = await server.agent.post("/runs", { scope: "full", builtin: true, anchor: GOAL });
  await expect
    .poll(() => server.agent.get(`/runs/${id}`), PATIENT)
    .toMatchObject({ status: "completed", trace_count: 7 });
  expect((await server.agent.get(`/runs/${id}/documents`)).items).toHaveLength(7);
});

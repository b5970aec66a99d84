import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { sweepItems } from "@/server/features/escalation/inbox/deadlines";
import { addMember, missDeadline, SOON } from "@/test/escalation";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type MockModels, startMockModels, status } from "@/test/harness/models";
import { type Receivers, startReceivers } from "@/test/receivers";
import { GOAL, PLANNER, pipeline, REVIEWER } from "@/test/scripted-agents";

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

const inbox = async (query = "") => (await server.admin.get(`/inbox?${query}`)).items;

/** Once no alarm is waiting to go out, these are all that did. */
async function expectSent(...types: string[]) {
  const waiting = () => server.app.db.query({ text: "SELECT FROM pgboss.job WHERE name = 'alarm'" });
  await expect.poll(waiting, SOON).toEqual([]);
  expect(receivers.posts.filter(({ path }) => path === "/hook").map(({ body }) => body.type)).toEqual(types);
}

const OUTAGES = {
  reviewer_unavailable: { run: () => ({ scope: "plan", plan: `# Plan ${randomUUID()}` }), tested: {} },
  planner_unavailable: {
    run: () => ({ scope: "plan", builtin: true, anchor: GOAL }),
    tested: { reviewer: "planner" },
  },
};
const variables = () => ({
  ...receivers.variables,
  ...models.variables(REVIEWER),
  COUNTERSIGN_PLANNER: PLANNER,
});
const recovered = pipeline();

async function holdRuns(reason: string, count: number) {
  models.script(() => status(401));
  await Promise.all(Array.from({ length: count }, () => server.agent.post("/runs", OUTAGES[reason].run())));
  await expect.poll(() => inbox(`outage=${reason}`), SOON).toHaveLength(count);
}

test.each([
  ...DATABASE_KINDS.map((kind) => ["reviewer_unavailable", kind] as const),
  ["planner_unavailable", "server"] as const,
])("one outage is one alarm and one row, whichever run leaves it (%s, %s)", async (reason, kind) => {
  server = await startTestServer(variables(), kind);
  await addMember(server, "Ana", "admin");
  const hold = (count: number) => holdRuns(reason, count);
  await hold(12);
  await expectSent("alarm.raised");
  const [row, ...others] = await inbox();
  expect([row.shared_by, row.deliveries.length, others]).toEqual([12, 3, []]);
  expect((await server.admin.get("/api/trpc/inbox.count")).result.data).toEqual({ open: 1, alarms: 1 });

  await server.admin.post(
    `/runs/${receivers.posts.find(({ path }) => path === "/hook").body.data.run_id}/purge`,
    { reason: "A test." },
  );
  await missDeadline(server, { id: (await inbox())[0].run_id });
  await sweepItems(server.app);
  await expectSent("alarm.raised", "alarm.passed_on");
  const [next] = await inbox();
  await server.admin.post(`/inbox/${next.id}/acknowledge`);
  await server.decide(await server.admin.get(`/runs/${next.run_id}`), "reject", { reason: "No." });
  expect(await inbox()).toMatchObject([{ shared_by: 10, acknowledged_at: expect.any(String) }]);

  models.script(recovered);
  expect((await server.admin.post("/reviewers/test", OUTAGES[reason].tested)).results).toMatchObject([
    { ok: true },
  ]);
  const completed = async () => (await server.admin.get("/runs?status=completed")).items;
  await expect.poll(completed, SOON).toHaveLength(10);
  expect(await inbox()).toEqual([]);

  await hold(2);
  await expectSent("alarm.raised", "alarm.passed_on", "alarm.raised");
  expect(await inbox()).toMatchObject([{ shared_by: 2, acknowledged_at: null }]);
});

test("the reviewers' outage and the planner's are two alarms, each about the project", async () => {
  server = await startTestServer(variables());
  await holdRuns("reviewer_unavailable", 2);
  await holdRuns("planner_unavailable", 3);
  await expectSent("alarm.raised", "alarm.raised");
  expect(await inbox()).toMatchObject([
    { reason: "reviewer_unavailable", shared_by: 2 },
    { reason: "planner_unavailable", shared_by: 3 },
  ]);
  expect((await server.admin.get("/api/trpc/inbox.count")).result.data).toEqual({ open: 2, alarms: 2 });
  const { project } = await server.admin.get("/status");
  expect(receivers.mails).toContainEqual(
    expect.objectContaining({
      subject: expect.stringContaining(`Planner unavailable: ${project.name}`),
      text: expect.stringContaining("once the built-in agents' model answers"),
    }),
  );
});

test("the traces of one run that reach a bound have an item each, and one alarm", async () => {
  server = await startTestServer(receivers.variables);
  await server.configure({ max_failed_children: 1 });
  const brief = {
    objective: "Do",
    reason: "Needed",
    completion_criteria: ["Done"],
    expected_outputs: ["It"],
  };
  const delegate = async (id: string, count: number) =>
    (await server.agent.post(`/traces/${id}/children`, { children: Array(count).fill({ brief }) })).children;
  const run = await server.agent.post("/runs", {
    scope: "tasks",
    anchor: { objective: "Do", completion_criteria: ["Done"] },
  });
  for (const parent of await delegate(run.root_trace_id, 5)) {
    for (const { id } of await delegate(parent.id, 2)) {
      await server.agent.post(`/traces/${id}/stop`, { reason: "It went wrong." });
      await server.agent.send("POST", `/traces/${parent.id}/reviews`, {
        child_trace_id: id,
        attempt: 1,
        decision: "FAIL",
        reason: "No.",
      });
    }
  }
  await expectSent("alarm.raised");
  const items = await inbox(`run_id=${run.id}`);
  expect(items).toMatchObject(Array(5).fill({ reason: "failure_cap", alarm: true, shared_by: 5 }));
  await server.admin.post(`/inbox/${items[3].id}/acknowledge`);
  expect(await inbox()).toMatchObject(Array(5).fill({ acknowledged_at: expect.any(String) }));
});

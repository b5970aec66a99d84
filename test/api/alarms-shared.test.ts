import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { sweepItems } from "@/server/services/alarms/sweep-items";
import { DATABASE_KINDS } from "@/test/databases";
import { addMember, missDeadline, SOON } from "@/test/escalation";
import { approve, type MockModels, startMockModels, status } from "@/test/mock-models";
import { type Receivers, startReceivers } from "@/test/receivers";
import { startTestServer, type TestServer } from "@/test/server";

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

test.each(DATABASE_KINDS)(
  "one outage is one alarm and one row, whichever run leaves it (%s)",
  async (kind) => {
    server = await startTestServer({ ...receivers.variables, ...models.variables("openai:gpt-test") }, kind);
    await addMember(server, "Ana", "admin");
    async function hold(count: number) {
      models.script(() => status(401));
      await Promise.all(
        Array.from({ length: count }, () => server.agent.post("/runs", { scope: "plan", plan: "# A plan" })),
      );
      await expect.poll(() => inbox("outage=true"), SOON).toHaveLength(count);
    }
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

    models.script(({ prompt }) => (prompt.includes("connection test") ? { ok: true } : approve()));
    expect((await server.admin.post("/reviewers/test")).results).toMatchObject([{ ok: true }]);
    await expect.poll(inbox, SOON).toEqual([]);

    await hold(2);
    await expectSent("alarm.raised", "alarm.passed_on", "alarm.raised");
    expect(await inbox()).toMatchObject([{ shared_by: 2, acknowledged_at: null }]);
  },
);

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

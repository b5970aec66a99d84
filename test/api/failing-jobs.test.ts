import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SOON } from "@/test/escalation";
import { bearer, KEY, signIn, UNATTENDED } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startTestServer } from "@/test/harness/in-process";
import { approve, hang, type MockModels, startMockModels, status } from "@/test/harness/models";
import { ServerProcess } from "@/test/harness/processes";
import { startReceivers } from "@/test/receivers";
import { GOAL, PLANNER, pipeline, REVIEWER } from "@/test/scripted-agents";
import { ANCHOR, report } from "@/test/work";

let models: MockModels;
beforeAll(async () => {
  models = await startMockModels();
});
afterAll(() => models.close());

test("work during which the server keeps going down is left to a person, who can start it again", async () => {
  const database = await freshDatabase("server");
  onTestFinished(database.remove);
  const receivers = await startReceivers();
  onTestFinished(receivers.close);
  const variables = {
    ...database.variables,
    ...UNATTENDED,
    ...receivers.variables,
    ...models.variables(REVIEWER),
    COUNTERSIGN_PLANNER: PLANNER,
  };
  models.script(() => hang());
  models.calls.length = 0;
  const server = await new ServerProcess(variables).start();
  onTestFinished(() => server.stop());

  const agent = bearer(server.url, KEY);
  const plan = await agent.post("/runs", { scope: "plan", plan: "# A plan" });
  const builtin = await agent.post("/runs", { scope: "plan", builtin: true, anchor: GOAL });
  const task = await agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
  await agent.post(`/traces/${task.root_trace_id}/report`, { attempt: 1, report: report() });
  for (let start = 1; start <= 5; start++) {
    await expect.poll(() => models.calls.length, SOON).toBe(3 * start);
    await server.restart("SIGKILL");
  }

  const admin = await signIn(server.url);
  const items = async () =>
    Object.fromEntries((await admin.get("/inbox")).items.map((item) => [item.run_id, item]));
  const detail = expect.stringContaining("went down 5 times");
  await expect.poll(items, SOON).toMatchObject({
    [plan.id]: { reason: "server_failed", alarm: true, detail },
    [builtin.id]: { reason: "server_failed", alarm: true, detail },
    [task.id]: { reason: "validation_needed", detail },
  });

  const alarms = () =>
    receivers.posts.flatMap(({ path, body }) => (path === "/hook" ? body.data.reason : []));
  await expect.poll(alarms, SOON).toEqual(["server_failed", "server_failed"]);

  // Neither a restart nor a reviewer that answers brings it back.
  models.script(pipeline());
  await server.restart();
  const person = await signIn(server.url);
  await person.post("/reviewers/test");
  expect(models.calls).toHaveLength(16);
  for (const { id } of [plan, builtin]) {
    const { revision, version, status } = await person.get(`/runs/${id}`);
    expect(status).toBe("parked");
    await person.post(`/runs/${id}/decisions`, { decision: "resume", revision, version, reason: "Fixed." });
    await expect.poll(async () => (await person.get(`/runs/${id}`)).status, SOON).toBe("completed");
  }
}, 180_000);

test("after the clock is set back, a held review waits no longer than it was meant to", async () => {
  const server = await startTestServer(models.variables(REVIEWER));
  onTestFinished(server.stop);
  models.script(() => status(401));
  const { id } = await server.agent.post("/runs", {
    scope: "plan",
    plan: "# A plan",
    wait: 20,
    until: "verdict",
  });
  await server.app.db.query({
    text: "UPDATE pgboss.job SET created_on = created_on + interval '1 hour', start_after = start_after + interval '1 hour'",
  });
  models.script(() => approve());
  expect((await server.agent.get(`/runs/${id}?wait=40`)).status).toBe("completed");
});

import { describe, expect, type TestContext, test } from "vitest";
import { SOON } from "@/test/escalation";
import { bearer } from "@/test/harness/caller";
import { startTestServer } from "@/test/harness/in-process";
import { approve, cutOff, hang, startMockModels, status } from "@/test/harness/models";

/** Most of these wait out real back-offs, so they run side by side, each with a server and models of its own. */
async function start({ expect, onTestFinished }: TestContext, variables = {}) {
  const models = await startMockModels();
  const server = await startTestServer({ ...models.variables("openai:gpt-test"), ...variables });
  onTestFinished(() => server.stop().then(models.close));
  const submit = (plan = "A plan", wait = 0) => server.agent.post("/runs", { scope: "plan", plan, wait });
  const read = (run, wait = 0) => server.agent.get(`/runs/${run.id}?wait=${wait}`);

  async function expectHeld(run, cause: RegExp) {
    await expect.poll(async () => (await read(run)).status, SOON).toBe("parked");
    expect(await read(run)).toMatchObject({
      parked_reason: "reviewer_unavailable",
      rounds: [],
      approved_revision: null,
    });
    expect((await server.admin.get("/inbox")).items).toMatchObject([
      { alarm: true, detail: expect.stringMatching(cause) },
    ]);
  }
  return { models, server, submit, read, expectHeld };
}

describe.concurrent("an outage spends no round, and a person sees its cause", () => {
  test("a held run goes on by itself once the reviewer answers", async (context) => {
    const { models, server, submit, read, expectHeld } = await start(context);
    models.script(() => status(401));
    const run = await submit();
    await expectHeld(run, /401|key/);
    models.script(() => approve());
    expect(await read(run, 30)).toMatchObject({ status: "completed", rounds: [{ round_index: 1 }] });
    expect((await server.admin.get("/inbox")).items).toEqual([]);
  });

  test.for([
    ["hangs", hang(), /time|second/i, { COUNTERSIGN_REVIEW_TIMEOUT: "1" }],
    ["answers 429", status(429, { "retry-after": "0" }), /429/],
    ["answers 401", status(401, {}, "Incorrect API key"), /401|key/],
    ["is cut off", cutOff(), /cut off/i],
  ])("a reviewer that %s", async ([, fault, cause, variables], context) => {
    const { models, submit, expectHeld } = await start(context, variables);
    models.script(() => fault);
    await expectHeld(await submit(), cause);
  });

  test("a command that approves but exits non-zero", async (context) => {
    const { submit, expectHeld } = await start(context, {
      COUNTERSIGN_REVIEWERS: "command:other",
      COUNTERSIGN_REVIEW_COMMAND: "echo 'VERDICT: APPROVE'; echo 'out of credit' >&2; exit 7",
    });
    await expectHeld(await submit(), /out of credit/);
  });
});

test("a review that keeps failing inside the server parks its run", async (context) => {
  const token = "jobs-token-0123456789abcdef0123456789";
  const { server, submit, read } = await start(context, {
    COUNTERSIGN_WORKER: "off",
    COUNTERSIGN_JOBS_TOKEN: token,
  });
  const run = await submit();
  await server.app.db.query({ text: "UPDATE pgboss.job SET retry_count = 5" });
  await bearer(server.url, token).post("/api/jobs/run");
  expect((await read(run)).attention).toMatchObject({ reason: "server_failed", alarm: true });
  expect(await server.app.db.query({ text: "SELECT FROM pgboss.job WHERE name = 'review'" })).toEqual([]);
});

test("a held run goes to a person once its reviewer is no longer configured", async (context) => {
  const { models, server, submit, read, expectHeld } = await start(context);
  models.script(() => status(401));
  const run = await submit();
  await expectHeld(run, /401|key/);
  await server.restart({ COUNTERSIGN_REVIEWERS: "" });
  await expect
    .poll(() => read(run), SOON)
    .toMatchObject({ status: "active", attention: { reason: "no_reviewer" } });
});

test("a review that a shutdown cuts short starts again after the restart", async (context) => {
  const { models, server, submit, read } = await start(context);
  models.script(() => (models.calls.length === 1 ? hang() : approve()));
  const run = await submit();
  await expect.poll(() => models.calls.length, SOON).toBe(1);
  await server.restart();
  expect((await read(run, 5)).status).toBe("completed");
});

test("more reviews than the limit all finish, never more than the limit at once", async (context) => {
  const { models, submit } = await start(context, {
    COUNTERSIGN_REVIEW_CONCURRENCY: "3",
  });
  let [running, most] = [0, 0];
  models.script(async () => {
    most = Math.max(most, ++running);
    await expect.poll(() => most, SOON).toBeGreaterThanOrEqual(3);
    running--;
    return approve();
  });
  const runs = await Promise.all(Array.from({ length: 20 }, (_, index) => submit(`Plan ${index}`, 30)));
  expect(runs.map(({ status }) => status)).toEqual(Array(20).fill("completed"));
  expect(most).toBe(3);
});

test("with the worker off, POST /api/jobs/run does the reviews, for its own token only", async (context) => {
  const token = "jobs-token-0123456789abcdef0123456789";
  const { models, server, submit, read } = await start(context, {
    COUNTERSIGN_WORKER: "off",
    COUNTERSIGN_JOBS_TOKEN: token,
  });
  models.script(() => approve());
  const run = await submit();
  expect((await server.agent.send("POST", "/api/jobs/run")).status).toBe(401);
  expect((await read(run)).waiting_on).toBe("model");
  expect(await bearer(server.url, token).post("/api/jobs/run")).toEqual({ ran: 1 });
  expect((await read(run)).status).toBe("completed");
});

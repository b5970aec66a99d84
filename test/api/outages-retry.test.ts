import { afterAll, afterEach, describe, expect, test } from "vitest";
import { bearer, type Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { startMockModels, status } from "@/test/harness/models";
import { GOAL, PLANNER, pipeline, REVIEWER } from "@/test/scripted-agents";
import { ANCHOR, report } from "@/test/work";

const TOKEN = "jobs-token-0123456789abcdef0123456789";
const OTHER = "anthropic:claude-test";
const DOWN = status(401);
const BUSY = status(429, { "retry-after": "1800" });
const models = await startMockModels();
let server: TestServer;
afterEach(() => server.stop());
afterAll(() => models.close());

/** Jobs run only when the test says so. Work by Anthropic's models goes to REVIEWER, and by OpenAI's to OTHER. */
async function start() {
  server = await startTestServer({
    ...models.variables(`${REVIEWER},${OTHER}`),
    COUNTERSIGN_PLANNER: PLANNER,
    COUNTERSIGN_WORKER: "off",
    COUNTERSIGN_JOBS_TOKEN: TOKEN,
  });
}
const runJobs = () => bearer(server.url, TOKEN).post("/api/jobs/run");
const setDue = (run: Json, wait: string) =>
  server.app.db.query({
    text: "UPDATE pgboss.job SET start_after = now() + $2::interval WHERE singleton_key = $1",
    values: [run.id, wait],
  });

const WORK = {
  review: (family = "anthropic") =>
    server.agent.post("/runs", { scope: "plan", plan: "A plan", author: { family } }),
  async validation() {
    const run = await server.agent.post("/runs", {
      scope: "tasks",
      anchor: ANCHOR,
      author: { family: "anthropic" },
    });
    await server.agent.post(`/traces/${run.root_trace_id}/report`, { attempt: 1, report: report() });
    return run;
  },
  step: () => server.agent.post("/runs", { scope: "plan", builtin: true, anchor: GOAL }),
};

/** Work that has met this fault, and whose back-off has grown to an hour. The model is then well again. */
async function held(begin: () => Promise<Json>, fault: object) {
  models.script(() => fault);
  const run = await begin();
  await runJobs();
  await setDue(run, "1 hour");
  models.script(pipeline());
  return run;
}

/** Which of these runs finish, once all that is due has been done. */
async function finished(runs: Record<string, Json>) {
  await runJobs();
  const { items } = await server.admin.get("/runs?status=completed");
  return Object.keys(runs).filter((name) => items.some(({ id }) => id === runs[name].id));
}

describe.each([
  ["review", REVIEWER],
  ["validation", REVIEWER],
  ["step", "planner"],
])("a held %s", (kind, reviewer) => {
  test("goes on with its model's recovery, but waits out a Retry-After", async () => {
    await start();
    const runs = {
      first: await held(WORK[kind], DOWN),
      second: await held(WORK[kind], DOWN),
      busy: await held(WORK[kind], BUSY),
      another: await held(() => WORK.review("openai"), DOWN),
    };
    expect(await finished(runs)).toEqual([]);
    await setDue(runs.first, "0");
    expect(await finished(runs)).toEqual(["first", "second"]);
    // Its own back-off no longer counts.
    const text = `SELECT extract(epoch FROM start_after - created_on)::int AS seconds
      FROM pgboss.job WHERE singleton_key = $1`;
    expect(await server.app.db.query({ text, values: [runs.busy.id] })).toEqual([{ seconds: 1800 }]);
  });

  test("keeps to a Retry-After through an agent's test and a restart, until a person asks", async () => {
    await start();
    const runs = {
      down: await held(WORK[kind], DOWN),
      busy: await held(WORK[kind], BUSY),
      another: await held(() => WORK.review("openai"), DOWN),
    };
    await server.agent.post("/reviewers/test", { reviewer });
    expect(await finished(runs)).toEqual(["down"]);
    await server.restart();
    expect(await finished(runs)).toEqual(["down", "another"]);
    await server.admin.post("/reviewers/test", { reviewer });
    expect(await finished(runs)).toEqual(["down", "busy", "another"]);
  });
});

test("a Retry-After ends with the model that sent it", async () => {
  await start();
  const run = await held(WORK.review, BUSY);
  await server.restart({ COUNTERSIGN_REVIEWERS: "openai:gpt-next" });
  expect(await finished({ run })).toEqual(["run"]);
});

test("“test and retry all” also moves a review that waits for a reviewer which the project has since replaced", async () => {
  await start();
  await server.configure({ reviewers: [REVIEWER] });
  const run = await held(() => WORK.review("google"), BUSY);
  await server.configure({ reviewers: [OTHER] });
  const answer = pipeline();
  models.script((call) => (call.model === "gpt-test" ? BUSY : answer(call)));
  expect((await server.admin.post("/reviewers/test")).results).toMatchObject([{ ok: false }, { ok: true }]);
  expect(await finished({ run })).toEqual(["run"]);
});

test("a built-in agent's step that keeps failing inside the server parks its run, until a person resumes it", async () => {
  await start();
  models.script(pipeline());
  const run = await WORK.step();
  await server.app.db.query({ text: "UPDATE pgboss.job SET retry_count = 5" });
  await runJobs();
  expect((await server.admin.get("/inbox")).items).toMatchObject([
    { reason: "server_failed", alarm: true, detail: expect.stringContaining("Its log may have the cause") },
  ]);
  expect(await server.app.db.query({ text: "SELECT FROM pgboss.job WHERE name = 'agent'" })).toEqual([]);
  await server.decide(await server.admin.get(`/runs/${run.id}`), "resume", { reason: "It is mended." });
  expect(await finished({ run })).toEqual(["run"]);
});

test("a reply that the server keeps failing to act on waits for a person, and is not paid for again", async () => {
  await start();
  models.script(pipeline());
  models.calls.length = 0;
  const sql = (text: string) => server.app.db.query({ text });
  await sql("ALTER TABLE pgboss.job ADD CONSTRAINT broken CHECK (name <> 'review')");
  const run = await WORK.step();
  await runJobs();
  await sql("UPDATE pgboss.job SET retry_count = 5, start_after = now()");
  await runJobs();
  const parked = await server.admin.get(`/runs/${run.id}`);
  expect(parked.attention).toMatchObject({ reason: "server_failed", alarm: true });

  await sql("ALTER TABLE pgboss.job DROP CONSTRAINT broken");
  await server.decide(parked, "resume", { reason: "It is mended." });
  expect(await finished({ run })).toEqual(["run"]);
  expect(models.calls.map(({ model }) => model)).toEqual(["llama-test", "gpt-test"]);
});

test("testing a planner that is not set says how to set one", async () => {
  server = await startTestServer();
  const { status, body } = await server.admin.send("POST", "/reviewers/test", { reviewer: "planner" });
  expect([status, JSON.stringify(body)]).toEqual([404, expect.stringContaining("COUNTERSIGN_PLANNER")]);
});

import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { retryHeldWork } from "@/server/engine/jobs/outages";
import { BUILDER_BOUNDS } from "@/server/features/agents/prompts/builder";
import { SOON } from "@/test/escalation";
import { bearer, type Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import {
  approve,
  callTools,
  cutOff,
  refuse,
  startMockModels,
  status,
  validates,
} from "@/test/harness/models";
import {
  agentIn,
  asks,
  builds,
  GOAL,
  PLANNER,
  pipeline,
  plans,
  proposes,
  REVIEWER,
  reports,
  reviews,
  storesDocument,
} from "@/test/scripted-agents";
import { brief } from "@/test/work";
import { untilIdle } from "./idle";

const STEPS = 8;
const models = await startMockModels();
let server: TestServer;

beforeAll(async () => {
  const variables = { COUNTERSIGN_PLANNER: PLANNER, COUNTERSIGN_BUILDER_STEPS: String(STEPS) };
  server = await startTestServer({ ...models.variables(REVIEWER), ...variables });
});
beforeEach(async () => {
  await untilIdle(server);
  models.calls.length = 0;
  models.script(pipeline());
  await server.configure({});
});
afterAll(async () => {
  await server.stop();
  await models.close();
});

const start = (fields: object) => server.agent.post("/runs", { builtin: true, ...fields });
const startBuilding = () => start({ scope: "tasks", anchor: GOAL });
const read = (run: Json) => server.admin.get(`/runs/${run.id}`);
async function until(run: Json, fields: object) {
  await expect.poll(() => read(run), SOON).toMatchObject(fields);
  return read(run);
}
const completed = (run: Json) => until(run, { status: "completed" });
const list = async (run: Json, what: string) =>
  (await server.admin.get(`/runs/${run.id}/${what}?limit=1000`)).items;
const callsOn = (run: Json, trace: number) =>
  models.calls.filter((call) => agentIn(call)?.trace_id === `${run.id}_${trace}`);
const itemsOf = async (run: Json) =>
  (await server.admin.get("/inbox?limit=1000")).items.filter(({ run_id }) => run_id === run.id);
/** The root hands out one task, which `child` plays. */
const withOneChild = (child: (trace: Json) => object | string, parent = (trace: Json) => builds(trace, 0)) =>
  pipeline({
    builder({ trace }) {
      if (trace.depth > 0) return child(trace);
      return trace.children.total
        ? parent(trace)
        : callTools(["delegate", { children: [{ brief: brief() }] }]);
    },
  });

describe("from a request", () => {
  test("questions, a confirmed goal, a revised plan and three levels of builders end in checked documents", async () => {
    models.script(
      pipeline({
        clarifier: ({ material }) =>
          material.has("answers") ? proposes() : asks("Who reads it?", "How long?"),
        planner: ({ material }) =>
          material.has("open findings")
            ? plans("# Second plan", [{ id: "F1", answer: "rebutted", note: "Nothing is changed." }])
            : plans("# First plan"),
        reviewer: ({ prompt }) => (prompt.includes("First plan") ? refuse("No way back") : approve(prompt)),
        builder: ({ trace }) => builds(trace, 2),
      }),
    );
    const run = await start({ scope: "full", request: "A restore guide, please" });
    expect(run).toMatchObject({ builtin: "all", author: { model: "llama-test", family: "meta" } });

    await until(run, { phase: "clarify", waiting_on: "person" });
    expect(await itemsOf(run)).toMatchObject([{ reason: "questions_asked" }]);
    await server.admin.post(`/runs/${run.id}/answers`, { round: 1, answers: ["The night shift", null] });
    await until(run, { attention: { reason: "anchor_proposed" }, proposed_anchor: GOAL, anchor: null });
    expect(models.calls.at(-1)?.prompt).toContain("The night shift");
    await server.admin.post(`/runs/${run.id}/anchor`, { anchor: { ...GOAL, constraints: ["One page"] } });

    const done = await completed(run);
    expect(done).toMatchObject({
      approved_revision: 2,
      trace_count: 7,
      rounds: [{}, { independence: "verified" }],
    });
    expect(done.findings[0].history[0]).toMatchObject({ kind: "rebutted", by: { name: "Built-in planner" } });
    const documents = await list(run, "documents");
    expect(documents.map(({ standing }) => standing)).toEqual(Array(7).fill("accepted"));
    const guide = await server.agent.get(`/runs/${run.id}/documents/${documents[0].ref_id}`);
    expect(guide).toMatchObject({
      name: "guide.md",
      depth: 0,
      content: expect.stringContaining("Stop the writers"),
    });
    expect(models.calls.at(-1)?.prompt).toContain("Stop the writers");
    expect(JSON.stringify(models.calls.map(({ body }) => body))).not.toContain("cst_");
    const steps = (await list(run, "events")).filter(({ type }) => type === "agent_stepped");
    expect(steps).toHaveLength(models.calls.filter(agentIn).length);
    expect(done.tokens_spent).toBeGreaterThan(steps.reduce((sum, { data }) => sum + data.tokens, 0));
    expect(await itemsOf(run)).toEqual([]);
  });

  test("scope `plan` stops at the approved plan, and `planning` leaves the building to another agent", async () => {
    const short = await start({ scope: "plan", request: "A guide" });
    await until(short, { attention: { reason: "anchor_proposed" } });
    await server.admin.post(`/runs/${short.id}/anchor`, { anchor: GOAL });
    expect(await completed(short)).toMatchObject({ approved_revision: 1, builtin: "planning" });
    await until(await start({ scope: "full", anchor: GOAL, builtin: "planning" }), { phase: "build" });
    expect(models.calls.filter((call) => agentIn(call)?.role === "builder")).toEqual([]);
  });

  test("a run that does not ask gets no built-in agent, and any agent may clarify it", async () => {
    const run = await server.agent.post("/runs", { scope: "full", request: "A guide" });
    await server.agent.post(`/runs/${run.id}/questions`, { questions: [{ text: "For whom?" }] });
    expect(await itemsOf(run)).toMatchObject([{ reason: "questions_asked" }]);
    await server.admin.post(`/runs/${run.id}/answers`, { round: 1, answers: ["Us"] });
    await server.agent.post(`/runs/${run.id}/proposal`, { anchor: GOAL });
    expect(await server.admin.post(`/runs/${run.id}/anchor`, { anchor: GOAL })).toMatchObject({
      phase: "plan",
      builtin: null,
    });
    expect(await server.app.db.prisma.agentDesk.count({ where: { run_id: run.id } })).toBe(0);
  });

  test("a clarifier that only asks has two rounds, and then a person writes the goal", async () => {
    models.script(pipeline({ clarifier: () => asks("And?") }));
    const run = await start({ scope: "full", request: "A guide" });
    for (const round of [1, 2]) {
      await until(run, { attention: { reason: "questions_asked" } });
      await server.admin.post(`/runs/${run.id}/answers`, { round, answers: [null] });
    }
    await until(run, { attention: { reason: "anchor_needed" }, proposed_anchor: null });
    expect(models.calls).toHaveLength(5);
  });

  test.each([
    ["repeats itself", plans("# First plan", [{ id: "F1", answer: "revised", note: "" }]), "sent before"],
    ["ignores a finding", plans("# Second plan"), "leaves out F1"],
    ["writes prose", "Here is my plan.", "no JSON object"],
    ["disagrees", { ...plans(""), action: "escalate", reason: "F1 is wrong." }, "F1 is wrong."],
  ])("a planner that %s ends with a person", async (_, reply, detail) => {
    const planner = ({ material }) => (material.has("last plan") ? reply : plans("# First plan"));
    models.script(pipeline({ planner, reviewer: () => refuse("No way back") }));
    const parked = await until(await start({ scope: "plan", anchor: GOAL }), { parked_reason: "disputed" });
    expect(parked).toMatchObject({ revision: 1, attention: { detail: expect.stringContaining(detail) } });
  });
});

describe("builders", () => {
  test("siblings work at the same time", async () => {
    const waiting: (() => void)[] = [];
    const builder = async ({ trace }) => {
      if (trace.depth === 1 && trace.step === 1)
        await new Promise<void>((go) => waiting.push(go) === 2 && waiting.map((each) => each()));
      return builds(trace, 1);
    };
    models.script(pipeline({ builder }));
    expect((await completed(await startBuilding())).trace_count).toBe(3);
  });

  test("one that never calls a tool is corrected twice, and then gets the framework's report", async () => {
    models.script(withOneChild(() => "All done!"));
    const run = await completed(await startBuilding());
    expect(callsOn(run, 1)).toHaveLength(3);
    expect((await list(run, "events")).filter(({ type }) => type === "report_corrected")).toHaveLength(2);
    expect(await server.admin.get(`/traces/${run.id}_1`)).toMatchObject({
      status: "failed",
      task_report: { outcome: "protocol_error" },
    });
  });

  test.each([
    ["prose", "All done!"],
    ["nothing", ""],
    ["cut-off replies", cutOff()],
  ])("a root that answers with %s spends its validations and parks the run", async (_, reply) => {
    models.script(pipeline({ builder: () => reply }));
    const run = await until(await startBuilding(), { parked_reason: "root_validation_cap" });
    expect(callsOn(run, 0)).toHaveLength(9);
  });

  test("one that calls tools forever ends at its steps, with a conversation that stays bounded", async () => {
    const page = "word ".repeat(8000);
    models.script(
      withOneChild(() => callTools(storesDocument("more.md", page), ["get_trace", "{"], ["bash", {}])),
    );
    const run = await completed(await startBuilding());
    const sizes = callsOn(run, 1).map(({ body }) => JSON.stringify(body.messages).length);
    expect(sizes).toHaveLength(STEPS);
    expect(Math.max(...sizes)).toBeLessThan(BUILDER_BOUNDS.historyCharacters + 20_000);
    expect((await server.admin.get(`/traces/${run.id}_1`)).task_report.outcome).toBe("protocol_error");
    expect(
      (await list(run, "documents")).filter(({ depth }) => depth === 1).map(({ standing }) => standing),
    ).toEqual(Array(STEPS).fill("set_aside"));
  });

  test("arguments that nest too deep are refused, as in a request", async () => {
    const content = JSON.parse(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`);
    const builder = ({ trace }) =>
      trace.step === 1 ? callTools(storesDocument("deep.json", content)) : builds(trace, 0);
    models.script(pipeline({ builder }));
    expect(await list(await completed(await startBuilding()), "documents")).toMatchObject([
      { name: "guide.md" },
    ]);
  });

  test("a root out of steps calls a person, and goes on when resumed", async () => {
    models.script(pipeline({ builder: () => callTools(["wait", {}]) }));
    const run = await until(await startBuilding(), { parked_reason: "disputed" });
    expect(callsOn(run, 0)).toHaveLength(STEPS);
    models.script(pipeline());
    await server.decide(run, "resume", { reason: "Once more." });
    await completed(run);
  });

  test("delegating forever ends at the depth bound, and no child gets another author", async () => {
    const child = { brief: brief(), author: { family: "google" } };
    const builder = ({ trace }, { body }) =>
      !trace.children.total && body.tools.some((tool) => tool.function.name === "delegate")
        ? callTools(["delegate", { children: [child] }])
        : builds(trace, 0);
    models.script(pipeline({ builder }));
    const run = await completed(await startBuilding());
    expect(run.trace_count).toBe(BUILDER_BOUNDS.depth + 1);
    expect((await server.admin.get(`/traces/${run.id}_1`)).author.family).toBe("meta");
  });

  test("their tokens count: the budget parks the run, and more lets it finish", async () => {
    await server.configure({ token_budget: 1 });
    const run = await until(await startBuilding(), { parked_reason: "budget" });
    expect(models.calls).toHaveLength(1);
    await server.decide(run, "resume", { reason: "Go on.", extra: 1_000_000 });
    expect(await list(await completed(run), "documents")).toHaveLength(1);
  });

  test("a parent reads its child's document, and a child cannot read its parent's trace", async () => {
    const child = (trace) =>
      trace.step === 1 ? callTools(["list_context", { trace_id: trace.parent_trace_id }]) : builds(trace, 0);
    const parent = (trace) => {
      const [review] = trace.pending_reviews;
      if (!review) return builds(trace, 0);
      return callTools(
        ["read_context", { trace_id: review.child_trace_id, ...review.task_report.outputs[0] }],
        reviews(review, "ASCEND"),
      );
    };
    models.script(withOneChild(child, parent));
    const run = await completed(await startBuilding());
    expect(callsOn(run, 1)[1]?.prompt).toContain('"code":"forbidden"');
    expect(callsOn(run, 0)[2]?.prompt).toContain("Stop the writers");
  });

  test("a parent that runs into a bound waits for the person, and goes on when they grant more", async () => {
    await server.configure({ max_child_revisions: 1 });
    const parent = (trace) =>
      trace.pending_reviews[0]?.attempt < 3
        ? callTools(reviews(trace.pending_reviews[0], "REVISE_CHILD"))
        : builds(trace, 0);
    models.script(withOneChild((trace) => builds(trace, 0), parent));
    const run = await startBuilding();
    await expect.poll(() => itemsOf(run), SOON).toMatchObject([{ reason: "revision_cap" }]);
    await expect
      .poll(
        () =>
          server.app.db.query({
            text: `SELECT FROM pgboss.job WHERE name = 'agent' AND singleton_key = '${run.id}'`,
          }),
        SOON,
      )
      .toEqual([]);
    expect(callsOn(run, 0)).toHaveLength(4);
    await server.admin.post(`/traces/${run.id}_1/grants`, { extra: 1 });
    await completed(run);
  });

  test("a replan on the root goes back to the planner with the builder's note", async () => {
    const planner = ({ material }) =>
      plans(`# Plan ${material.get("why the builders gave the plan back") ?? "one"}`);
    const builder = ({ trace }) =>
      trace.pending_reviews.length > 0
        ? callTools(
            ...trace.pending_reviews.map((review) =>
              reviews(review, "REPLAN_CURRENT", { retry_from: "hypothesis" }),
            ),
          )
        : builds(trace, 1);
    models.script(pipeline({ planner, builder }));
    const run = await completed(await start({ scope: "full", anchor: GOAL }));
    expect((await server.admin.get(`/runs/${run.id}/plans/${run.approved_revision}`)).plan).toBe(
      "# Plan Narrower.",
    );
  });

  test("a failed validation comes back to the root as feedback", async () => {
    let asked = 0;
    const validator = ({ prompt }) => validates(prompt, ++asked > 1);
    models.script(pipeline({ validator }));
    const run = await completed(await startBuilding());
    expect(agentIn(callsOn(run, 0)[2]).trace).toMatchObject({
      attempt: 2,
      feedback: { reason: expect.stringContaining("missing") },
    });
  });

  test("a reply that a rewind overtakes changes nothing", async () => {
    const builder = async ({ trace }) => {
      if (trace.attempt > 1) return builds(trace, 0);
      await server.admin.post(`/traces/${trace.id}/rewind`, { sequence: 1, reason: "Start over." });
      return callTools(["delegate", { children: [{ brief: brief() }] }], reports(trace));
    };
    models.script(pipeline({ builder }));
    expect((await completed(await startBuilding())).trace_count).toBe(1);
  });
});

describe("what cannot work", () => {
  test("an outage is retried, parks the run with its cause, and ends by itself", async () => {
    models.script(() => status(503, {}, "The model is overloaded"));
    const run = await until(await start({ scope: "full", anchor: GOAL }), {
      parked_reason: "planner_unavailable",
    });
    expect(models.calls).toHaveLength(4);
    expect(await itemsOf(run)).toMatchObject([
      { alarm: true, detail: expect.stringContaining("HTTP 503: The model is overloaded") },
    ]);
    models.script(pipeline());
    await retryHeldWork(server.app);
    await completed(run);
    expect(await itemsOf(run)).toEqual([]);
  });

  test("an outage of one builder holds its siblings' replies, and loses none", async () => {
    let down = true;
    const builder = async ({ trace }) => {
      if (trace.title === "Part 1" && down) return status(401, {}, "Bad key");
      if (trace.title === "Part 2" && down) await until({ id: trace.run_id }, { status: "parked" });
      return builds(trace, 1);
    };
    models.script(pipeline({ builder }));
    const run = await until(await startBuilding(), { parked_reason: "planner_unavailable" });
    await expect.poll(async () => (await list(run, "events")).at(-1).type, SOON).toBe("agent_stepped");
    down = false;
    await retryHeldWork(server.app);
    expect(await list(await completed(run), "documents")).toHaveLength(3);
    expect(callsOn(run, 2)).toHaveLength(2);
  });

  test("their key is listed and audited, no secret opens it, and revoking it stops them", async () => {
    await completed(await startBuilding());
    const { prisma } = server.app.db;
    const key = await prisma.agentKey.findFirstOrThrow({ where: { name: "Built-in agents" } });
    expect(await prisma.auditEntry.count({ where: { action: "key_created", target: key.id } })).toBe(1);
    expect((await bearer(server.url, key.hash).send("GET", "/runs")).status).toBe(401);

    await prisma.agentKey.update({ where: { id: key.id }, data: { revoked_at: new Date() } });
    server.app.changes.signal("access");
    const again = { builtin: true, scope: "tasks", anchor: GOAL };
    expect(await server.agent.send("POST", "/runs", again)).toMatchObject({ status: 403 });
    await completed(await server.admin.post("/runs", again));
  });

  test.each([
    [{ scope: "plan" }, "request"],
    [{ scope: "full", request: "A guide", author: { family: "google" } }, "author"],
    [{ scope: "plan", plan: "# Mine" }, "plan"],
    [{ scope: "tasks", anchor: GOAL, builtin: "planning" }, "builtin"],
  ])("%j is refused", async (fields, path) => {
    const answer = await server.agent.send("POST", "/runs", { builtin: true, ...fields });
    expect(answer).toMatchObject({ status: 400, body: { issues: [{ path: [path] }] } });
  });

  test.each(["anthropic:claude-test", "google:gemini-test", "openai:gpt-test"])(
    "%s builds through its own protocol",
    async (name) => {
      await server.restart({ COUNTERSIGN_PLANNER: name, COUNTERSIGN_REVIEWERS: PLANNER });
      models.script(pipeline({ builder: ({ trace }) => builds(trace, 1) }));
      const run = await completed(await start({ scope: "full", anchor: GOAL }));
      const { body } = callsOn(run, 1)[1];
      expect(JSON.stringify(body)).toMatch(
        /"tool_result"|"thoughtSignature":"call_.*"functionResponse"|"function_call_output"/,
      );
    },
  );

  test("Anthropic's thinking goes back only after the very messages that it was made after", async () => {
    await server.restart({ COUNTERSIGN_PLANNER: "anthropic:claude-test" });
    const page = "word ".repeat(12_000);
    const builder = ({ trace }) =>
      trace.step < 5 ? callTools(storesDocument("more.md", page)) : builds(trace, 0);
    models.script(pipeline({ builder }));
    const run = await completed(await startBuilding());
    const thoughts = callsOn(run, 0).map(({ body }) => JSON.stringify(body).match(/signed_/g)?.length ?? 0);
    expect(thoughts).toEqual([0, 1, 2, 0, 0]);
  });

  test("a program plans and is refused as a builder; with no planner nothing starts", async () => {
    const COUNTERSIGN_REVIEW_COMMAND = `cat >/dev/null; echo '${JSON.stringify(plans("# By a program"))}'`;
    await server.restart({ COUNTERSIGN_PLANNER: "command:meta", COUNTERSIGN_REVIEW_COMMAND });
    const send = () => server.agent.send("POST", "/runs", { builtin: true, scope: "full", anchor: GOAL });
    expect(await send()).toMatchObject({
      status: 409,
      body: { message: expect.stringContaining("cannot call") },
    });
    await completed(await start({ scope: "plan", anchor: GOAL }));

    await server.restart({ COUNTERSIGN_PLANNER: "" });
    expect(await send()).toMatchObject({
      status: 409,
      body: { message: expect.stringContaining("Set COUNTERSIGN_PLANNER") },
    });
  });
});

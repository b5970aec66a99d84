import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { replayRun } from "@/server/engine/store/read-rows";
import { checkSilentRuns } from "@/server/features/runs/silence";
import { ROOT, traceId } from "@/server/protocol/ids";
import { hasEnded } from "@/server/protocol/run/state";
import { seededDice } from "@/test/dice";
import { SOON } from "@/test/escalation";
import { bearer } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type MockModels, startMockModels, status, validates } from "@/test/harness/models";
import { Scenario } from "@/test/scenario";
import { randomCommand } from "@/test/walk";
import { ANCHOR, brief, report } from "@/test/work";
import { untilIdle } from "./idle";

describe.each(DATABASE_KINDS)("traces on the %s database", (kind) => {
  let models: MockModels;
  let server: TestServer;
  beforeAll(async () => {
    models = await startMockModels();
    server = await startTestServer(models.variables("openai:gpt-test"), kind);
  });
  afterAll(() => Promise.all([server.stop(), models.close()]));
  beforeEach(async () => {
    await untilIdle(server);
    models.script(({ prompt }) => validates(prompt));
    models.calls.length = 0;
    await server.configure({});
  });

  const startRun = () =>
    server.agent.post("/runs", { scope: "tasks", anchor: ANCHOR, author: { model: "claude-test" } });
  const delegate = async (parent: string, children: object[], headers = {}) =>
    (await server.agent.post(`/traces/${parent}/children`, { children }, headers)).children;
  const as = (trace) => bearer(server.url, trace.token);
  const finish = (id: string, attempt = 1, body = report()) =>
    server.agent.post(`/traces/${id}/report`, { attempt, report: body, wait: 20 });
  const review = (child, decision: string, fields = {}) => ({
    child_trace_id: child.id,
    attempt: child.attempt,
    decision,
    reason: "Because.",
    ...fields,
  });
  const itemsOf = async (run) => (await server.admin.get(`/inbox?run_id=${run.id}`)).items;

  test("a child fails validation, is revised, passes, and the root completes the run", async () => {
    const run = await startRun();
    const root = run.root_trace_id;
    const ref = await server.agent.post(`/traces/${root}/context`, {
      content: "Log \0 lines",
      source: "import.log",
      kind: "log",
      summary: "Last night",
    });
    const [child] = await delegate(root, [{ brief: brief("Find it", { context_refs: [ref] }) }]);
    expect(child).toMatchObject({
      attempt: 1,
      anchor: ANCHOR,
      brief_text: expect.stringContaining("Last night"),
    });
    expect((await as(child).get(`/traces/${child.id}/context/${ref.ref_id}`)).content).toBe("Log \0 lines");

    models.script(() => ({
      reason: "No table.",
      criteria: [{ index: 1, met: false, evidence: "None given." }],
      constraints: [],
      issues: [],
      retry_from: "evidence",
    }));
    const childsTurn = as(child).post(`/traces/${child.id}/report`, {
      attempt: 1,
      report: report(),
      wait: 30,
    });
    const parent = await server.agent.get(`/traces/${root}?wait=20`);
    expect(parent.pending_reviews).toMatchObject([
      {
        validation_result: { outcome: "failed", exchange: { independence: "verified" } },
        allowed_decisions: ["REVISE_CHILD", "REPLAN_CURRENT", "FAIL"],
      },
    ]);
    const { next_actions } = await server.agent.post(
      `/traces/${root}/reviews`,
      review(child, "REVISE_CHILD", { approved_next_task: brief("Time it") }),
    );
    await server.agent.post(`/traces/${root}/actions/${next_actions[0].id}`);
    const resumed = await childsTurn;
    expect(resumed).toMatchObject({
      status: "running",
      attempt: 2,
      task_brief_version: 2,
      feedback: { reason: "Because." },
    });

    models.script(({ prompt }) => validates(prompt));
    await finish(child.id, 2, report("satisfied", { evidence: [ref] }));
    expect(models.calls.at(-1).prompt).toContain("Log \0 lines");
    await server.agent.post(`/traces/${root}/reviews`, review(resumed, "ASCEND"));
    expect(await server.agent.get(`/traces/${child.id}/protocol`)).toMatchObject({
      task_brief_history: [{ version: 1 }],
      report_history: [{ attempt: 1 }],
    });

    expect((await finish(root)).status).toBe("accepted");
    expect(models.calls.at(-1).prompt).toContain("Time it");
    expect(await server.agent.get(`/runs/${run.id}`)).toMatchObject({
      status: "completed",
      phase: "done",
      approved_revision: null,
    });
    expect(await server.agent.get(`/traces/${root}/protocol`)).toMatchObject({
      root_validation_passed: true,
      reviews: [{ decision: "REVISE_CHILD" }, { decision: "ASCEND" }],
    });
  });

  test("a token cannot review its own report, act as a sibling, or read a ref that it was not given", async () => {
    const run = await startRun();
    const root = run.root_trace_id;
    const secret = await server.agent.post(`/traces/${root}/context`, {
      content: "Secret",
      source: "s",
      kind: "k",
      summary: "s",
    });
    const [one, two] = await delegate(root, [{ brief: brief() }, { brief: brief() }]);
    const [other] = await delegate((await startRun()).root_trace_id, [{ brief: brief() }]);
    const passOn = await as(two).send("POST", `/traces/${two.id}/children`, {
      children: [{ brief: brief("More", { context_refs: [secret] }) }],
    });
    expect(passOn.body.issues[0].path).toEqual(["children", 0, "brief", "context_refs", 0]);
    await finish(one.id);

    for (const [method, path, body] of [
      ["POST", `/traces/${root}/reviews`, review(one, "ASCEND")],
      ["POST", `/traces/${one.id}/reviews`, review(one, "ASCEND")],
      ["POST", `/traces/${one.id}/validation`, { attempt: 1, outcome: "passed", reason: "Mine." }],
      ["POST", `/traces/${two.id}/report`, { attempt: 1, report: report() }],
      ["POST", `/traces/${two.id}/stop`, { reason: "Mine." }],
      ["GET", `/traces/${two.id}`],
      ["GET", `/traces/${other.id}`],
      ["GET", `/traces/${one.id}/context/${secret.ref_id}`],
      ["GET", `/traces/${root}/context/${secret.ref_id}`],
      ["GET", `/traces/${root}/token`],
      ["GET", `/runs/${run.id}/events`],
    ]) {
      expect([path, (await as(one).send(method, path, body)).status]).toEqual([path, 403]);
    }
    expect((await as(one).get(`/runs/${run.id}/traces`)).items.map(({ id }) => id)).toEqual([one.id]);
    expect(
      (await bearer(server.url, one.token.replace(one.id, two.id)).send("GET", `/traces/${two.id}`)).status,
    ).toBe(401);
  });

  test("after a crash, the same ids find the same children, their tokens and their next steps", async () => {
    const run = await startRun();
    const ask = (ids: string[]) =>
      delegate(
        run.root_trace_id,
        ids.map((external_id) => ({ brief: brief(), external_id })),
      );
    const [a, b] = await ask(["a", "b"]);
    await finish(a.id);
    const again = await ask(["c", "b", "a"]);
    expect(again.slice(1).map(({ id, token }) => [id, token])).toEqual([
      [b.id, b.token],
      [a.id, a.token],
    ]);
    expect(await server.agent.get(`/traces/${b.id}/token`)).toEqual({ token: b.token });
    const { items } = await server.agent.get(`/runs/${run.id}/traces?open=true`);
    expect(items.map(({ next }) => next.split(" ")[0])).toEqual(["Review", "Wait:", "Do", "Do"]);
    expect(
      (await server.admin.get(`/runs/${run.id}/blockers`)).items.map(({ waits_on }) => waits_on),
    ).toEqual(["parent", "agent", "agent"]);
  });

  test("retries answer alike: a delegation makes its children once, a bad report uses one correction", async () => {
    const run = await startRun();
    const send = () => delegate(run.root_trace_id, [{ brief: brief() }], { "idempotency-key": run.id });
    const [[child], [same]] = [await send(), await send()];
    expect(same.id).toBe(child.id);
    const bad = () =>
      as(child).send(
        "POST",
        `/traces/${child.id}/report`,
        { attempt: 1, report: { outcome: "done" } },
        { "idempotency-key": "bad" },
      );
    const first = await bad();
    expect(first.body.issues.map(({ path }) => path[1])).toEqual([
      "summary",
      "outcome",
      "validation",
      "next_step_suggestion",
    ]);
    expect([await bad(), await bad()]).toEqual([first, first]);
    expect((await as(child).get(`/traces/${child.id}`)).corrections_left).toBe(1);
  });

  test.each([
    [
      "skips a criterion",
      { reason: "All good", criteria: [], constraints: [], issues: [], retry_from: null },
    ],
    ["only says so", "VERDICT: APPROVE"],
  ])("a validator that %s passes nothing", async (_, reply) => {
    models.script(() => reply);
    const [child] = await delegate((await startRun()).root_trace_id, [{ brief: brief() }]);
    expect((await finish(child.id)).task_report_validation).toMatchObject({
      outcome: "failed",
      unclear: true,
    });
    expect(models.calls).toHaveLength(2);
  });

  test("an outage asks a person to validate, and the model's recovery clears that", async () => {
    models.script(() => status(401));
    const run = await startRun();
    const [child] = await delegate(run.root_trace_id, [{ brief: brief() }]);
    const waiting = finish(child.id);
    await expect
      .poll(() => itemsOf(run), SOON)
      .toMatchObject([{ reason: "validation_needed", trace_id: child.id, alarm: false }]);
    models.script(({ prompt }) => (prompt.includes("connection test") ? { ok: true } : validates(prompt)));
    await server.agent.post("/reviewers/test");
    expect((await waiting).task_report_validation.outcome).toBe("passed");
    expect(await itemsOf(run)).toEqual([]);
  });

  test("a validation that a parked run held goes on when a person resumes", async () => {
    let answer = () => {};
    models.script(({ prompt }) => new Promise((resolve) => (answer = () => resolve(validates(prompt)))));
    const run = await startRun();
    const [child] = await delegate(run.root_trace_id, [{ brief: brief() }]);
    const waiting = finish(child.id);
    await expect.poll(() => models.calls.length, SOON).toBe(1);
    const parked = await server.decide(run, "escalate", { reason: "Hold on." });
    answer();
    await expect
      .poll(async () => (await server.admin.get(`/runs/${run.id}/events`)).items.at(-1).type, SOON)
      .toBe("validation_late");
    models.script(({ prompt }) => validates(prompt));
    await server.decide(parked, "resume", { reason: "Go on." });
    expect((await waiting).status).toBe("awaiting_review");
  });

  test("a person's note reaches the root, and only that counts as collected", async () => {
    const run = await startRun();
    const [child] = await delegate(run.root_trace_id, [{ brief: brief() }]);
    await server.decide(await server.decide(run, "escalate", { reason: "Wait." }), "resume", {
      reason: "Use staging only.",
    });
    await as(child).post(`/traces/${child.id}/heartbeat`);
    expect((await server.admin.get(`/runs/${run.id}`)).collected).toBe(false);
    expect((await server.agent.get(`/traces/${run.root_trace_id}`)).decisions[1].reason).toBe(
      "Use staging only.",
    );
    expect((await server.admin.get(`/runs/${run.id}`)).collected).toBe(true);
  });

  test("a silent agent gets one item, which its heartbeat clears", async () => {
    const run = await startRun();
    const long = new Date(Date.now() - 2 * 3_600_000);
    const { prisma } = server.app.db;
    const head = JSON.parse((await prisma.run.findUnique({ where: { id: run.id } })).head);
    await prisma.run.update({
      where: { id: run.id },
      data: { check_at: long, head: JSON.stringify({ ...head, quiet_since: long }) },
    });
    // One that cannot be read, and is checked first, hides no other.
    const broken = { where: { id: (await startRun()).id } };
    const { plan } = await prisma.run.findUnique(broken);
    await prisma.run.update({ ...broken, data: { check_at: new Date(0), plan: Buffer.from("{") } });
    await checkSilentRuns(server.app);
    await checkSilentRuns(server.app);
    await prisma.run.update({ ...broken, data: { plan } });
    expect(await itemsOf(run)).toMatchObject([{ reason: "stalled", alarm: false }]);
    await server.agent.post(`/traces/${run.root_trace_id}/heartbeat`);
    expect(await itemsOf(run)).toEqual([]);
  });

  test("the tree can be read as it was, and a rewind previewed", async () => {
    const run = await startRun();
    const root = run.root_trace_id;
    const [first] = await delegate(root, [{ brief: brief() }, { brief: brief() }]);
    const { sequence } = await server.admin.get(`/runs/${run.id}`);
    await finish(first.id);
    await delegate(root, [{ brief: brief("Later") }]);
    const past = await server.admin.get(`/traces/${root}/children?at=${sequence}`);
    expect([past.parent.children, past.items.map(({ status }) => status)]).toEqual([
      { total: 2 },
      ["running", "running"],
    ]);
    expect(await server.admin.get(`/traces/${root}/rewind?sequence=${sequence}`)).toMatchObject({
      refusal: null,
      abandoned: 1,
      restored: 3,
    });
    expect((await server.admin.get(`/traces/${first.id}`)).status).toBe("awaiting_review");
  });

  /** The REST call for a move, or null for one that only a model makes. */
  function callFor(runId: string, { type, trace, ...command }) {
    const at = (suffix: string) => `/traces/${traceId(runId, trace)}/${suffix}`;
    const { attempt, reason } = command;
    const calls = {
      delegate: () => [at("children"), { children: command.children.map(({ brief }) => ({ brief })) }],
      submit_report: () => [at("report"), command],
      validate: () => [at("validation"), command],
      review_report: () => [
        at("reviews"),
        { ...command.ruling, attempt, child_trace_id: traceId(runId, command.child) },
      ],
      take_action: () => [at(`actions/${command.action_id}`), { note: command.note, drop: command.drop }],
      stop_trace: () => [at("stop"), command],
      grant: () => [at("grants"), command],
      rewind: () => [at("rewind"), { sequence: command.sequence, reason }],
      dispute: () => [`/runs/${runId}/escalations`, command],
      decide_run: () => [
        `/runs/${runId}/decisions`,
        { decision: command.decision, revision: command.revision, version: command.version, reason },
      ],
    };
    return calls[type]?.() ?? null;
  }

  test("on random walks the server, seeing a few traces, decides as the rules do on all, and its rows equal a replay", async () => {
    const settings = { reviewers: [], max_child_revisions: 1, max_replans: 2, max_failed_children: 2 };
    await server.configure(settings);
    for (let seed = 0; seed < 8; seed++) {
      const dice = seededDice(seed + (kind === "server" ? 100 : 200));
      const given = new Scenario({ scope: "tasks", settings });
      const run = await startRun();
      for (let step = 0; step < 200 && !hasEnded(given.run); step++) {
        const { command, actor } = randomCommand(given, dice, { runs: [given.run], traces: [] });
        const call = callFor(run.id, command);
        if (!call) continue;
        const answer = await (actor.kind === "person" ? server.admin : server.agent).send("POST", ...call);
        expect([call[0], answer.body.code]).toEqual([call[0], given.attempt(command, actor)?.code]);
      }

      const { prisma } = server.app.db;
      const replayed = await replayRun(server.app.db, run.id);
      const rows = await prisma.trace.findMany({ where: { run_id: run.id } });
      expect(new Map(rows.map(({ number, record }) => [number, JSON.parse(record)]))).toEqual(
        replayed.traces,
      );
      expect(JSON.parse((await prisma.run.findUnique({ where: { id: run.id } })).head)).toEqual(replayed.run);
      expect([replayed.run.sequence, replayed.traces.get(ROOT).below]).toEqual([
        given.run.sequence,
        given.trace(ROOT).below,
      ]);
      const needs = [replayed.run, ...replayed.traces.values()].filter(({ attention }) => attention);
      expect(await prisma.inboxItem.count({ where: { run_id: run.id, closed_at: null } })).toBe(needs.length);
    }
  });
});

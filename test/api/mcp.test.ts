import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { operation } from "@/server/features/tools/define-tool";
import { TOOLS } from "@/server/features/tools/tools";
import { bearer, type Json, restCaller } from "@/test/harness/caller";
import { ANCHOR, brief, report } from "@/test/work";
import { connect, startJudgedServer } from "./mcp-fixture";

let site: Awaited<ReturnType<typeof startJudgedServer>>;
let mcp: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => {
  site = await startJudgedServer();
  mcp = await connect(site.server.url);
});
afterAll(() => site.stop());

async function family(name: string, count = 1) {
  const run = await mcp.call("start_run", { scope: "tasks", anchor: ANCHOR, external_id: name });
  const briefs = Array.from({ length: count }, () => ({ brief: brief() }));
  const { children } = await mcp.call("delegate", { trace_id: run.root_trace_id, children: briefs });
  return { run, root: run.root_trace_id, children, briefs };
}

test.each(["2025-11-25", "2026-07-28"])(
  "the official client drives a run to completion over %s",
  async (revision) => {
    const { call, client } = await connect(site.server.url, undefined, revision);
    expect(client.transport.protocolVersion).toBe(revision);
    expect(client.getInstructions()).toContain("Silence never approves");
    const run = await call("start_run", { scope: "full", anchor: ANCHOR, title: revision });
    const [run_id, trace_id] = [run.id, run.root_trace_id];

    const refused = await call("submit_plan", { run_id, plan: "Take a risky step." });
    expect(refused).toMatchObject({
      approved_revision: null,
      open_findings: [{ id: "F1", title: "No way back" }],
    });
    const approved = await call("submit_plan", { run_id, plan: "Measure first." });
    expect(approved).toMatchObject({
      phase: "build",
      approved_revision: 2,
      open_findings: [],
      waiting: false,
    });

    const ref = await call("store_context", {
      trace_id,
      content: "41 s",
      source: "log",
      kind: "log",
      summary: "Times",
    });
    const { children } = await call("delegate", {
      trace_id,
      children: [{ brief: brief("Time it", { context_refs: [ref] }) }],
    });
    const child = await connect(site.server.url, children[0].token, revision);
    expect(await child.call("get_trace")).toMatchObject({
      anchor: ANCHOR,
      brief_text: expect.stringContaining("Time it"),
    });
    expect((await child.call("list_context")).items).toMatchObject([ref]);
    expect(await child.call("read_context", { ref_id: ref.ref_id })).toMatchObject({ content: "41 s" });
    await child.call("submit_task_report", {
      attempt: 1,
      report: report("satisfied", { summary: "unproven" }),
    });

    const review = { trace_id, child_trace_id: children[0].id, reason: "Show the timings." };
    const { trace: first } = await call("wait", { trace_id });
    expect(first.pending_reviews).toMatchObject([{ validation_result: { outcome: "failed" } }]);
    const sentBack = await call("review_task_result", {
      ...review,
      attempt: 1,
      decision: "REVISE_CHILD",
      approved_next_task: brief("Time it twice"),
    });
    await call("take_action", { trace_id, action_id: sentBack.next_actions[0].id });
    expect((await child.call("wait")).trace).toMatchObject({
      attempt: 2,
      feedback: { reason: "Show the timings." },
      brief_text: expect.stringContaining("Time it twice"),
    });
    await child.call("heartbeat");
    await child.call("submit_task_report", { attempt: 2, report: report() });
    await call("wait", { trace_id });
    await call("review_task_result", { ...review, attempt: 2, decision: "ASCEND" });

    await call("submit_task_report", { trace_id, attempt: 1, report: report() });
    expect(await call("wait", { trace_id })).toMatchObject({ waiting: false, run: { status: "completed" } });
    expect((await call("list_runs", { status: "completed" })).items).toContainEqual(
      expect.objectContaining({ id: run_id }),
    );
    expect((await call("list_traces", { run_id, open: true })).items).toEqual([]);
  },
);

test("only an agent's credential opens the endpoint, and the request limits hold", async () => {
  const { url, admin, agent } = site.server;
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  for (const caller of [restCaller(url, {}), bearer(url, "wrong"), bearer(url, "cst_a.b.c"), admin]) {
    expect((await caller.send("POST", "/api/mcp", list)).status).toBe(401);
  }
  const post = async (body: unknown, headers = {}) =>
    (await agent.send("POST", "/api/mcp", body, headers)).status;
  expect(await post(list, { origin: "https://elsewhere.example" })).toBe(403);
  expect(await post(JSON.parse(`${"[".repeat(70)}${"]".repeat(70)}`))).toBe(413);
  expect(await post({ ...list, padding: "x".repeat(17 * 1024 * 1024) })).toBe(413);
  expect(await post(undefined, { accept: "application/json, text/event-stream" })).toBe(400);
  expect(await post([list], { accept: "application/json, text/event-stream" })).toBe(400);
  expect((await fetch(`${url}/api/mcp`, { headers: agent.headers })).status).toBe(405);
  expect(await mcp.refused("submit_plan", { plan: "x".repeat(5 * 1024 * 1024) })).toMatchObject({
    code: "too_large",
  });
});

test("the schemas are strict and free of references, and no tool is a person's", () => {
  for (const { name, inputSchema, callers } of TOOLS) {
    expect(inputSchema.additionalProperties, name).toBe(false);
    expect(JSON.stringify(inputSchema), name).not.toContain("$ref");
    expect(callers, name).toContain("key");
  }
  const { properties, required } = mcp.tools.find(({ name }) => name === "submit_task_report").inputSchema;
  expect(required).toEqual(["attempt", "report"]);
  expect(properties.report).toMatchObject({
    additionalProperties: false,
    required: ["summary", "outcome", "validation", "next_step_suggestion"],
  });
});

test("a bad report gets every fault and uses a correction, even where it is sent unchanged", async () => {
  const { children } = await family("corrections");
  const child = await connect(site.server.url, children[0].token);
  const bad = { attempt: 1, report: { ...report(), summary: " ", mood: "fine" } };
  for (const left of [1, 0]) {
    const { issues } = await child.refused("submit_task_report", bad);
    expect(issues.map(({ path }) => path.join("."))).toEqual(["report.summary", "report.mood"]);
    expect((await child.call("get_trace")).corrections_left).toBe(left);
  }
  await child.refused("submit_task_report", bad);
  expect((await child.call("get_trace")).task_report.outcome).toBe("protocol_error");
});

test("a call that is sent again has no second effect", async () => {
  const twice = async (name: string, args: object) => [
    await mcp.call(name, args),
    await mcp.call(name, args),
  ];
  const plans = await twice("submit_plan", { plan: "Once only." });
  expect(plans[1]).toEqual(plans[0]);
  const runs = await twice("start_run", { scope: "tasks", anchor: ANCHOR });
  expect(runs[1].id).toBe(runs[0].id);

  const { root, children, briefs } = await family("again", 2);
  expect((await mcp.call("delegate", { trace_id: root, children: briefs })).children).toEqual(children);
  const refs = await twice("store_context", {
    trace_id: root,
    content: "a",
    source: "a",
    kind: "a",
    summary: "a",
  });
  expect(refs[1]).toEqual(refs[0]);
  await twice("submit_task_report", { trace_id: children[0].id, attempt: 1, report: report(), wait: 20 });
  const review = {
    trace_id: root,
    child_trace_id: children[0].id,
    attempt: 1,
    decision: "ASCEND",
    reason: "Good.",
  };
  await mcp.call("review_task_result", review);
  expect((await mcp.refused("review_task_result", review)).message).toContain("decided ASCEND");
  const { reports, reviews } = await mcp.call("get_history", { trace_id: children[0].id });
  expect([reports.length, reviews.length]).toEqual([1, 1]);
});

test("a refused plan that is sent on and on parks its run, and is never taken for the approved one", async () => {
  const plan = "Loop with a risky step.";
  const answers: Json[] = [];
  for (let sent = 0; sent < 3; sent++)
    answers.push(await mcp.call("submit_plan", { plan, wait: sent ? 0 : 20 }));
  expect(answers[2]).toMatchObject({ id: answers[0].id, rounds_spent: 1, parked_reason: "no_progress" });
  expect(answers[2]).toMatchObject({
    waiting: true,
    next: expect.stringContaining("not approved yet, call `wait`"),
  });

  const run_id = answers[0].id;
  await site.server.decide(await site.server.admin.get(`/runs/${run_id}`), "approve", {
    reason: "So.",
    plan: "Less.",
  });
  expect((await mcp.call("submit_plan", { run_id, plan })).next).toMatch(
    /^The text that you sent is not the approved/,
  );
  expect((await mcp.call("get_plan", { run_id, revision: 2 })).plan).toBe("Less.");
});

test("an agent clarifies a request with a person", async () => {
  const { id: run_id } = await mcp.call("start_run", { scope: "full", request: "Make it faster." });
  await mcp.call("ask_questions", { run_id, questions: [{ text: "What is slow?" }] });
  await site.server.admin.post(`/runs/${run_id}/answers`, { round: 1, answers: ["The import."] });
  expect((await mcp.call("get_run", { run_id })).questions).toMatchObject([{ answers: ["The import."] }]);
  expect(await mcp.call("propose_anchor", { run_id, anchor: ANCHOR })).toMatchObject({ waiting: true });
  expect((await site.server.admin.get(`/runs/${run_id}`)).proposed_anchor).toMatchObject(ANCHOR);
});

test("no wait is held for as long as 50 seconds", async () => {
  const { run } = await family("held");
  await mcp.call("escalate", { run_id: run.id, reason: "Help." });
  const read = operation("runs.get");
  const { call } = read;
  const asked = vi
    .spyOn(read, "call")
    .mockImplementation((ctx, input, signal) => call(ctx, { ...input, wait: 0 }, signal));
  for (const wait of [undefined, 50, 3600]) {
    expect((await mcp.call("wait", { run_id: run.id, wait })).next).toContain(
      "not approved yet, call `wait`",
    );
  }
  expect(asked.mock.calls.map(([, input]) => input.wait)).toEqual([45, 45, 45]);
  asked.mockRestore();
});

test("a token reaches only its own trace, and a refusal says what to do", async () => {
  const { run, children } = await family("reach", 2);
  const child = await connect(
    site.server.url,
    (await mcp.call("get_token", { trace_id: children[0].id })).token,
  );
  expect(child.tools.map(({ name }) => name)).not.toContain("start_run");
  const forbidden = { code: "forbidden" };
  expect(await child.refused("get_token", { trace_id: children[1].id })).toMatchObject(forbidden);
  expect(await child.refused("get_trace", { trace_id: children[1].id })).toMatchObject(forbidden);
  expect(await child.refused("submit_plan", { plan: "Mine." })).toMatchObject(forbidden);
  expect((await mcp.refused("get_trace")).message).toContain("Give `trace_id`");
  expect((await mcp.refused("get_run", { id: run.id })).issues).toMatchObject([{ path: ["id"] }]);
  await expect(mcp.client.callTool({ name: "approve", arguments: {} })).rejects.toThrow("no such tool");
});

test("answers stay short however long the reports and the context are", async () => {
  const { root, children } = await family("long", 7);
  const log = `${"x".repeat(39_999)}😀${"y".repeat(20_000)}`;
  const long = report("failed", { evidence: [{ log }] });
  for (const { id } of children)
    await mcp.call("submit_task_report", { trace_id: id, attempt: 1, report: long });
  const answer = await mcp.call("wait", { trace_id: root });
  expect(answer.trace.children.awaiting_review).toBe(7);
  expect(JSON.stringify(answer).length).toBeLessThan(6000);
  expect((await mcp.call("get_trace", { trace_id: children[0].id })).task_report.evidence).toEqual([{ log }]);

  const { ref_id } = await mcp.call("store_context", {
    trace_id: root,
    content: log,
    source: "a",
    kind: "a",
    summary: "a",
  });
  const first = await mcp.call("read_context", { trace_id: root, ref_id });
  const second = await mcp.call("read_context", { trace_id: root, ref_id, offset: first.next_offset });
  expect([first.content.isWellFormed(), first.content + second.content, second.next_offset]).toEqual([
    true,
    log,
    null,
  ]);
});

test("a refused plan under another title is the same run, and gets no second review", async () => {
  const first = await mcp.call("submit_plan", { plan: "Retitled.\nTake a risky step.", title: "One" });
  const again = { plan: "Retitled.\r\nTake a risky step.", title: "Two", max_review_rounds: 5, wait: 0 };
  expect(await mcp.call("submit_plan", again)).toMatchObject({ id: first.id, title: "One", rounds_spent: 1 });
  expect((await mcp.call("submit_plan", { ...again, repository: "/another" })).id).not.toBe(first.id);
});

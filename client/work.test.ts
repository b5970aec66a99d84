import { Annotation, Command, interrupt, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startJudgedServer } from "@/test/api/mcp-fixture";
import { KEY } from "@/test/harness/caller";
import { CHECKOUT } from "@/test/sample-evidence";
import { ANCHOR, brief, report } from "@/test/work";
import { type Client, createClient } from "./index";

let site: Awaited<ReturnType<typeof startJudgedServer>>;
let client: Client;
beforeAll(async () => {
  site = await startJudgedServer();
  client = createClient({ url: site.server.url, key: KEY });
});
afterAll(() => site.stop());

const startRun = () => client.createRun({ scope: "tasks", anchor: ANCHOR });
const named = (external_id: string) => ({ external_id, brief: brief(external_id) });
const decide = async ({ id }, decision: string) =>
  site.server.decide(await site.server.admin.get(`/runs/${id}`), decision, { reason: "Because." });

test("three sibling reports from one graph node, run twice, give three reviews and each its own outcome", async () => {
  const root = (await startRun()).root_trace_id;
  const reports = {
    sound: report("satisfied", { summary: "sound" }),
    unproven: report("satisfied", { summary: "unproven" }),
    beaten: report("failed", { summary: "beaten" }),
  };
  // No report leaves before all three are ready.
  let release: () => void;
  const together = new Promise<void>((resolve) => {
    release = resolve;
  });
  const work = vi.fn(async ({ external_id }) => {
    if (work.mock.calls.length === 3) release();
    await together;
    return reports[external_id];
  });

  const passes = [];
  const graph = new StateGraph(Annotation.Root({ done: Annotation() }))
    .addNode("siblings", async () => {
      const siblings = Object.keys(reports).map(async (name) => {
        const child = await client.runChild(root, named(name), work);
        const decision = child.validation === "passed" ? "ASCEND" : "FAIL";
        const { task_report, task_report_validation, status } = await client.reviewChild(child, {
          decision,
          reason: name,
        });
        return [task_report.summary, task_report_validation.validated_by.kind, status];
      });
      passes.push(await Promise.all(siblings));
      // On resume, LangGraph runs the node again from its top.
      return { done: interrupt("Go on?") };
    })
    .addEdge(START, "siblings")
    .compile({ checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "1" } };
  await graph.invoke({}, config);
  await graph.invoke(new Command({ resume: { yes: true } }), config);

  const outcomes = [
    ["sound", "model", "accepted"],
    ["unproven", "model", "failed"],
    ["beaten", "system", "failed"],
  ];
  expect(passes).toEqual([outcomes, outcomes]);
  expect(work).toHaveBeenCalledTimes(3);
  const { reviews } = await client.getProtocolState(root);
  expect(reviews.map(({ reason }) => reason).toSorted()).toEqual(["beaten", "sound", "unproven"]);
});

test("two copies of a caller that race file one report and one review", async () => {
  const root = (await startRun()).root_trace_id;
  const copy = async () =>
    client.reviewChild(await client.runChild(root, named("twin"), () => report()), {
      decision: "ASCEND",
      reason: "Good.",
    });
  const [first, second] = await Promise.all([copy(), copy()]);
  expect([first.status, second.status, second.id]).toEqual(["accepted", "accepted", first.id]);
  const { reports, reviews } = await client.getHistory(first.id);
  expect([reports.length, reviews.length]).toEqual([1, 1]);
});

test("a parent with only a token runs a child, sends it back and runs it again", async () => {
  const run = await startRun();
  const [parent] = await client.delegate(run.root_trace_id, [named("parent")]);
  const own = createClient({ url: site.server.url, key: parent.token });
  const ref = await own.storeContext(parent.id, {
    content: "41 s",
    source: "log",
    kind: "log",
    summary: "Times",
  });
  const task = { external_id: "child", brief: brief("Time it", { context_refs: [ref] }) };
  const work = async ({ id, token, feedback }) => {
    const child = createClient({ url: site.server.url, key: token });
    const [{ ref_id }] = await child.listContext(id);
    const { content } = await child.readContext(id, ref_id);
    return report("satisfied", { summary: feedback ? `${feedback.reason} ${content}` : "unproven" });
  };

  const first = await own.runChild(parent.id, task, work);
  await expect(own.reviewChild(first, { decision: "ASCEND", reason: "Anyway." })).rejects.toThrow(
    "needs a pass",
  );
  await own.reviewChild(first, { decision: "REVISE_CHILD", reason: "Show it." });
  expect(await own.runChild(parent.id, task, work)).toMatchObject({
    id: first.id,
    attempt: 2,
    validation: "passed",
    task_report: { summary: "Show it. 41 s" },
  });
});

test("a report that meets a parked run is kept across a restart, and the work is not done again", async () => {
  const run = await startRun();
  const work = vi.fn(async () => {
    await decide(run, "escalate");
    return report();
  });
  const onWaiting = vi.fn();
  const running = client.runTrace(run.root_trace_id, work, { onWaiting });
  await expect.poll(() => onWaiting.mock.calls.length, { timeout: 20_000 }).toBeGreaterThan(0);
  await site.server.restart();
  await decide(run, "resume");
  expect((await running).status).toBe("accepted");
  expect(work).toHaveBeenCalledOnce();
});

test("after a faulty report the work is asked again, with the faults and the earlier feedback", async () => {
  const root = (await startRun()).root_trace_id;
  const first = await client.runChild(root, named("mended"), () =>
    report("satisfied", { summary: "unproven" }),
  );
  await client.reviewChild(first, { decision: "REVISE_CHILD", reason: "Show it." });

  const faulty = report("satisfied", { summary: "" });
  const work = vi.fn(({ correction }) =>
    correction ? { ...correction.report, summary: "Mended." } : faulty,
  );
  expect(await client.runChild(root, named("mended"), work)).toMatchObject({
    attempt: 2,
    validation: "passed",
  });
  expect(work.mock.calls.map(([task]) => task)).toMatchObject([
    { correction: null, corrections_left: 2, feedback: { reason: "Show it." } },
    {
      token: expect.any(String),
      corrections_left: 1,
      correction: { report: faulty, faults: [{ path: ["report", "summary"] }] },
      feedback: { issues: expect.arrayContaining(["report.summary: must not be blank", "Show it."]) },
    },
  ]);
});

test("a child that never mends its report comes to review as a protocol error, after three tries", async () => {
  const work = vi.fn(() => report("satisfied", { summary: "" }));
  expect(await client.runChild((await startRun()).root_trace_id, named("bad"), work)).toMatchObject({
    status: "awaiting_review",
    validation: "failed",
    task_report: { outcome: "protocol_error" },
  });
  expect(work).toHaveBeenCalledTimes(3);
});

test("a root that has used up its corrections gets its next attempt afresh", async () => {
  const work = vi.fn(({ attempt }) => report("satisfied", attempt === 1 ? { summary: "" } : {}));
  expect((await client.runTrace((await startRun()).root_trace_id, work)).status).toBe("accepted");
  expect(work.mock.calls.map(([{ attempt, correction }]) => [attempt, correction !== null])).toEqual([
    [1, false],
    [1, true],
    [1, true],
    [2, false],
  ]);
});

test("a fault that the server no longer counts reaches the caller", async () => {
  // The report of a run with a checkout is only a claim, so not even a protocol error ends the attempt.
  const run = await client.createRun({ scope: "tasks", anchor: ANCHOR, checkout: CHECKOUT });
  const work = vi.fn(() => report("satisfied", { summary: "" }));
  await expect(client.runTrace(run.root_trace_id, work)).rejects.toMatchObject({
    code: "bad_input",
    issues: [{ path: ["report", "summary"] }],
  });
  expect(work).toHaveBeenCalledTimes(3);
});

test("after a crash, the open traces and their tokens can be picked up", async () => {
  const run = await startRun();
  const children = await client.delegate(run.root_trace_id, Array(1000).fill({ brief: brief() }));
  const last = children.at(-1);
  const open = await client.openTraces(run.id);
  expect([open.length, open.at(-1).id]).toEqual([1001, last.id]);
  expect(await client.getToken(last.id)).toBe(last.token);
  expect((await client.heartbeat(last.id)).waiting).toBe(false);
  expect((await client.stopTrace(last.id, { reason: "Gone.", no_report: true })).task_report.outcome).toBe(
    "protocol_error",
  );
});

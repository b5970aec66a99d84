import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { ReviewDecision } from "@/server/protocol/trace/objects";
import type { Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { commands } from "@/test/scenario";
import { ANCHOR, brief, report, SUGGESTS_TASK } from "@/test/work";
import { connect } from "./mcp-fixture";

// With no model, every move is a person's.
let server: TestServer;
let mcp: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => {
  server = await startTestServer();
  await server.configure({ person_review_depth: 1 });
  mcp = await connect(server.url);
});
afterAll(() => server.stop());

/** Decides only once the server holds every wait. A wait that was not woken would end with `waiting: true`. */
async function woken(waits: (() => Promise<Json>)[], decide: () => Promise<unknown>): Promise<Json[]> {
  const watch = vi.spyOn(server.app.changes, "watch");
  const answers = Promise.all(waits.map((wait) => wait()));
  await expect.poll(() => watch.mock.calls.length, { interval: 5, timeout: 20_000 }).toBe(waits.length);
  watch.mockRestore();
  await decide();
  for (const answer of await answers) expect(answer.waiting).toBe(false);
  return answers;
}

const decide = async (run: Json, decision: string) =>
  server.decide(await server.admin.get(`/runs/${run.id}`), decision, {
    reason: `Why ${decision}.`,
    comments: [{ text: "Mind this." }],
  });

test.each([
  ["approve", { status: "completed", approved_revision: 1 }],
  ["request_changes", { phase: "plan", waiting_on: "agent" }],
  ["reject", { status: "failed" }],
])("a person's %s wakes the agent, and can be read again", async (decision, expected) => {
  const run = await mcp.call("submit_plan", { plan: `A plan to ${decision}.`, wait: 0 });
  const wait = () => mcp.call("wait", { run_id: run.id });
  const [answer] = await woken([wait], () => decide(run, decision));
  const decisions = [{ decision, reason: `Why ${decision}.`, comments: [{ text: "Mind this." }] }];
  expect(answer.run).toMatchObject({ ...expected, decisions });
  expect(await wait()).toEqual(answer);
});

async function family(external_id: string, scope = "tasks") {
  const run = await mcp.call("start_run", { scope, anchor: ANCHOR, external_id });
  if (scope === "full") {
    await mcp.call("submit_plan", { run_id: run.id, plan: "Measure.", wait: 0 });
    await decide(run, "approve");
  }
  const root = run.root_trace_id;
  const { sequence } = await server.admin.get(`/runs/${run.id}`);
  const [child] = (await mcp.call("delegate", { trace_id: root, children: [{ brief: brief() }] })).children;
  const own = await connect(server.url, child.token);
  const waits = { parent: () => mcp.call("wait", { trace_id: root }), child: () => own.call("wait") };
  const reports = () =>
    own.call("submit_task_report", { attempt: 1, report: report("satisfied", SUGGESTS_TASK) });
  return { run, root, child, own, waits, reports, sequence };
}

test("an escalation holds the agents, and a resume wakes them", async () => {
  const { run, waits } = await family("resume");
  await decide(run, "escalate");
  const waitOnRun = () => mcp.call("wait", { run_id: run.id });
  const [answer] = await woken([waitOnRun, waits.child], () => decide(run, "resume"));
  expect(answer.run.decisions.map(({ decision }) => decision)).toEqual(["escalate", "resume"]);
  expect(await waitOnRun()).toEqual(answer);
});

test.each(["request_changes", "reject"])(
  "%s during the build wakes the root, with the reason",
  async (decision) => {
    const { run, waits } = await family(`build ${decision}`, "full");
    const [answer] = await woken([waits.parent], () => decide(run, decision));
    expect(answer.run.decisions.at(-1)).toMatchObject({ decision, reason: `Why ${decision}.` });
    expect(await waits.parent()).toEqual(answer);
  },
);

const EFFECTS = {
  ASCEND: ["accepted"],
  DESCEND_AGAIN: ["accepted", "delegate"],
  ACCEPT_REFINE: ["accepted", "delegate"],
  REJECT_REFINE: ["accepted"],
  REVISE_CHILD: ["revision_requested", "resume"],
  REPLAN_CURRENT: ["superseded", "replan"],
  FAIL: ["failed"],
};

test.each(ReviewDecision.options)(
  "the review %s wakes whoever moves next, and can be read again",
  async (decision) => {
    const { root, child, own, waits, reports } = await family(decision);
    await reports();
    await server.admin.post(`/traces/${child.id}/validation`, {
      attempt: 1,
      outcome: "passed",
      reason: "Fine.",
    });
    const review = () =>
      server.admin.post(`/traces/${root}/reviews`, {
        ...commands.ruling(decision),
        child_trace_id: child.id,
        attempt: 1,
      });

    // A child that is sent back has no move until its parent resumes it.
    const sentBack = decision === "REVISE_CHILD";
    const [parent] = await woken(sentBack ? [waits.parent] : [waits.parent, waits.child], review);
    const [status, ...actions] = EFFECTS[decision];
    expect(parent.trace.next_actions.map(({ kind }) => kind)).toEqual(actions);
    expect(await waits.parent()).toEqual(parent);
    expect((await own.call("get_trace")).status).toBe(status);
    expect((await own.call("get_history")).reviews).toMatchObject([
      { decision, reviewed_by: { kind: "person" } },
    ]);
    if (!sentBack) return;

    const resume = () =>
      mcp.call("take_action", { trace_id: root, action_id: parent.trace.next_actions[0].id });
    const [resumed] = await woken([waits.child], resume);
    expect(resumed.trace).toMatchObject({ attempt: 2, feedback: { reason: "Because." } });
  },
);

test("a stop wakes the stopped trace, its parent and all below it", async () => {
  const { child, own, waits, root } = await family("stop");
  const [middle] = (await own.call("delegate", { children: [{ brief: brief() }] })).children;
  const stopped = await connect(server.url, middle.token);
  const [lowest] = (await stopped.call("delegate", { children: [{ brief: brief() }] })).children;
  const below = await connect(server.url, lowest.token);
  await below.call("submit_task_report", { attempt: 1, report: report() });

  const all = [waits.child, () => stopped.call("wait"), () => below.call("wait")];
  const answers = await woken(all, () =>
    server.admin.post(`/traces/${middle.id}/stop`, { reason: "Enough." }),
  );
  expect(answers).toMatchObject([
    { trace: { id: child.id, pending_reviews: [{ child_trace_id: middle.id }] } },
    { next: expect.stringMatching(/^Stop/), trace: { task_report_validation: { issues: ["Enough."] } } },
    { next: expect.stringMatching(/^Stop/), trace: { status: "failed" } },
  ]);
  expect(await Promise.all(all.map((wait) => wait()))).toEqual(answers);

  const [ended] = await woken([waits.parent], () =>
    server.admin.post(`/traces/${root}/stop`, { reason: "All." }),
  );
  expect(ended.run).toMatchObject({ status: "stopped", end_reason: "All." });
});

test("a rewind wakes the trace and the child that it abandons", async () => {
  const { run, root, waits, reports, sequence } = await family("rewind");
  await reports();
  const rewind = () => server.admin.post(`/traces/${root}/rewind`, { sequence, reason: "Wrong turn." });
  const [parent, child] = await woken([waits.parent, waits.child], rewind);
  expect([parent.trace.attempt, child.trace.status]).toEqual([2, "abandoned"]);
  expect([await waits.parent(), await waits.child()]).toEqual([parent, child]);
  expect(JSON.stringify(await server.agent.get(`/runs/${run.id}/events`))).toContain("Wrong turn.");
});

test("a person's validation wakes a parent that waits on its child with a token", async () => {
  const { own } = await family("validation");
  const [below] = (await own.call("delegate", { children: [{ brief: brief() }] })).children;
  await mcp.call("submit_task_report", { trace_id: below.id, attempt: 1, report: report() });
  const [answer] = await woken([() => own.call("wait", { trace_id: below.id })], () =>
    server.admin.post(`/traces/${below.id}/validation`, {
      attempt: 1,
      outcome: "failed",
      reason: "No proof.",
    }),
  );
  expect(answer.trace.task_report_validation).toMatchObject({ outcome: "failed", reason: "No proof." });
});

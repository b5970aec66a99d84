import { afterAll, beforeAll, expect, test } from "vitest";
import type { Json } from "@/test/harness/caller";
import { operatorOn } from "@/test/records";
import { ANCHOR, brief, report } from "@/test/work";
import { connect, startJudgedServer } from "./mcp-fixture";

let site: Awaited<ReturnType<typeof startJudgedServer>>;
beforeAll(async () => {
  site = await startJudgedServer();
});
afterAll(() => site.stop());

async function connections() {
  const { url, agent } = site.server;
  const run = await agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
  const path = `/traces/${run.root_trace_id}`;
  const [{ token, id }] = (await agent.post(`${path}/children`, { children: [{ brief: brief() }] })).children;
  const root = await connect(url, (await agent.get(`${path}/token`)).token);
  return { run, id, key: await connect(url), root, child: await connect(url, token) };
}

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
const namesOf = ({ tools }: Json): string[] => tools.map(({ name }) => name);

test.each([
  ["key", 11_500, 13_000],
  ["root", 10_000, 11_200],
  ["child", 7000, 7800],
])("the list for a %s has at most %i bytes for the model, and %i in all", async (who, forModel, inAll) => {
  const { tools } = (await connections())[who];
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(bytesOf(shown)).toBeLessThanOrEqual(forModel);
  expect(bytesOf(tools)).toBeLessThanOrEqual(inAll);
});

test("a child's token is offered exactly the tools that it may call", async () => {
  const { run, id, key, root, child } = await connections();
  const reason = "Because.";
  const args = {
    submit_plan: { plan: "A plan." },
    start_run: { scope: "tasks", anchor: ANCHOR },
    escalate: { reason },
    get_plan: { revision: 1 },
    ask_questions: { questions: [{ text: "Why?" }] },
    propose_anchor: { anchor: ANCHOR },
    get_token: { trace_id: id },
    delegate: { children: [{ brief: brief() }] },
    submit_task_report: { attempt: 1, report: report() },
    review_task_result: { child_trace_id: `${run.id}.2`, attempt: 1, decision: "ASCEND", reason },
    take_action: { action_id: "none" },
    stop_trace: { reason },
    wait: { wait: 0 },
    store_context: { content: "a", source: "a", kind: "a", summary: "a" },
    read_context: { ref_id: "ref-1" },
  };
  const allowed: string[] = [];
  for (const name of namesOf(key)) {
    const { content } = await child.client.callTool({ name, arguments: args[name] ?? {} });
    if (JSON.parse(content[0].text).code !== "forbidden") allowed.push(name);
  }
  expect(namesOf(child)).toEqual(allowed);
  expect(namesOf(key).filter((name) => !namesOf(root).includes(name))).toEqual([
    "start_run",
    "list_runs",
    "get_token",
  ]);

  const told = JSON.stringify([child.client.getInstructions(), child.tools]);
  expect(namesOf(key).filter((name) => told.includes(name))).toEqual(allowed);
});

test("texts as outputs and evidence reach the validator, the parent and the record", async () => {
  const { run, root, child } = await connections();
  const proof = { outputs: ["timings.csv", { rows: 3 }], evidence: ["The index took 41 s."] };
  const blank = await child.refused("submit_task_report", {
    attempt: 1,
    report: report("satisfied", { outputs: [" ", 3] }),
  });
  expect(blank.issues).toEqual(
    [0, 1].map((index) => ({
      path: ["report", "outputs", index],
      message: expect.stringContaining("a text"),
    })),
  );
  await child.call("submit_task_report", { attempt: 1, report: report("satisfied", proof), wait: 0 });

  expect((await root.call("wait")).trace.pending_reviews).toMatchObject([{ task_report: proof }]);
  expect(site.models.calls.at(-1).prompt).toContain("The index took 41 s.");
  const operator = operatorOn(site.server.settings);
  const copy = await operator.import(await operator.export(run.id));
  expect(await operator.export(copy, "markdown")).toContain("**Claimed evidence:** The index took 41 s.");
});

test("a remark that keeps a report from `satisfied` is given a place, which the parent and people read", async () => {
  const { run, id, root, child } = await connections();
  const remark = "The export has the same fault.";
  const submit = (fields: object) => ({ attempt: 1, report: report("satisfied", fields), wait: 0 });
  const { message } = await child.refused("submit_task_report", submit({ remaining_issues: [remark] }));
  expect(message).toMatch(/not done, report `partial`.*outside your brief, keep it: move it to `summary`/);

  const summary = `${"The index is slow.\n".repeat(500)}${remark}`;
  await child.call("submit_task_report", submit({ summary }));
  expect((await root.call("wait")).trace.pending_reviews[0].task_report.summary).toContain(remark);
  expect((await site.server.admin.get(`/traces/${id}`)).task_report.summary).toContain(remark);
  expect(await operatorOn(site.server.settings).export(run.id, "markdown")).toContain(remark);
});

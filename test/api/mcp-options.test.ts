import { afterAll, beforeAll, expect, test } from "vitest";
import { TOOLS } from "@/server/features/tools/tools";
import type { Json } from "@/test/harness/caller";
import { ANCHOR, brief, report } from "@/test/work";
import { connect, startJudgedServer } from "./mcp-fixture";

let site: Awaited<ReturnType<typeof startJudgedServer>>;
let mcp: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => {
  site = await startJudgedServer();
  mcp = await connect(site.server.url);
});
afterAll(() => site.stop());

/** As a model in strict mode calls: every option that is not given is null, at every depth. */
function withNulls(value: Json, schema: Json): Json {
  const { properties, items } = schema.anyOf?.[0] ?? schema;
  if (items) return value.map((item) => withNulls(item, items));
  if (!properties) return value;
  return Object.fromEntries(
    Object.keys(properties).map((name) => [
      name,
      name in value ? withNulls(value[name], properties[name]) : null,
    ]),
  );
}
const nulled = (name: string, args: object) =>
  withNulls(args, TOOLS.find((tool) => tool.name === name).inputSchema);
const call = (name: string, args: object) => mcp.call(name, nulled(name, args));

test.each(TOOLS)("$name faults no option for being null", async ({ name, inputSchema }) => {
  const options = Object.keys(inputSchema.properties).filter(
    (field) => !inputSchema.required?.includes(field),
  );
  const answer = (args: object) => mcp.client.callTool({ name, arguments: args });
  expect(await answer(Object.fromEntries(options.map((field) => [field, null])))).toEqual(await answer({}));
});

test("a run goes to its end with null for every unset option, and a null names no other run", async () => {
  const start = { scope: "full", anchor: { objective: "Nulls", completion_criteria: ["Done"] }, author: {} };
  const { id: run_id, root_trace_id: trace_id } = await call("start_run", start);
  expect((await mcp.call("start_run", start)).id).toBe(run_id);
  expect(await call("submit_plan", { run_id, plan: { step: null } })).toMatchObject({ approved_revision: 1 });
  expect((await call("get_plan", { run_id, revision: 1 })).plan).toEqual({ step: null });

  const { children } = await call("delegate", { trace_id, children: [{ brief: brief() }] });
  const child_trace_id = children[0].id;
  await call("submit_task_report", { trace_id: child_trace_id, attempt: 1, report: report(), wait: 0 });
  await call("wait", { trace_id });
  await call("review_task_result", {
    trace_id,
    child_trace_id,
    attempt: 1,
    decision: "ASCEND",
    reason: "Yes",
  });
  await call("submit_task_report", { trace_id, attempt: 1, report: report() });
  expect((await call("wait", { trace_id })).run.status).toBe("completed");
});

test("null is still refused for a field that is needed, or unknown", async () => {
  const { issues } = await mcp.refused("submit_plan", { plan: null, constructor: null });
  expect(issues.map(({ path }) => path)).toEqual([["plan"], ["constructor"]]);
});

test.each([
  [null, 20, 3],
  [null, 1, 1],
  [5, 20, 5],
  [5, 4, 4],
  [2, 3, 2],
])("where the project's cap is %s, a model that asks for %i rounds gets %i", async (cap, asked, given) => {
  await site.server.configure({ max_review_rounds: cap });
  const title = `Cap ${cap} ${asked}`;
  const options = { title, max_review_rounds: asked };
  const runs = [
    await mcp.call("submit_plan", { ...options, plan: `${title}: take a risky step.`, wait: 0 }),
    await mcp.call("start_run", { ...options, scope: "full", anchor: ANCHOR }),
  ];
  runs.push(await mcp.call("submit_plan", { run_id: runs[1].id, plan: title, max_review_rounds: 20 }));
  expect(runs.map((run) => run.max_review_rounds)).toEqual([given, given, given]);
});

test("a program may still set its own cap over REST", async () => {
  await site.server.configure({});
  const run = await site.server.agent.post("/runs", { scope: "full", anchor: ANCHOR, max_review_rounds: 20 });
  expect(run.max_review_rounds).toBe(20);
});

import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { bearer, type Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import {
  agrees,
  isChecklist,
  isValidation,
  type MockModels,
  refuse,
  startMockModels,
  status,
  validates,
} from "@/test/harness/models";
import { operatorOn } from "@/test/records";
import { BASE, CHECKOUT, changedFile, check, evidence } from "@/test/sample-evidence";
import { tablesHolding } from "@/test/team";
import { ANCHOR, report } from "@/test/work";

let models: MockModels;
let server: TestServer;

beforeAll(async () => {
  models = await startMockModels();
  server = await startTestServer(models.variables("openai:gpt-test"));
});
afterAll(async () => {
  await server.stop();
  await models.close();
});

const ITEMS = [
  { kind: "constraint", text: "src/auth.js stays as it is.", quote: "Leave src/auth.js alone" },
  { kind: "manual", text: "It is deployed to staging.", quote: "Deploy to staging" },
  { kind: "criterion", text: "There is a dashboard.", quote: "Add a dashboard" },
];
function script({ prompt }) {
  if (isChecklist(prompt)) return { items: ITEMS };
  return isValidation(prompt) ? validates(prompt, !prompt.includes("+flawed")) : agrees(prompt);
}
beforeEach(() => {
  models.calls.length = 0;
  models.script(script);
});

const prompts = (kind: (prompt: string) => boolean) => models.calls.map(({ prompt }) => prompt).filter(kind);
const unique = (word: string) => `${word} ${randomUUID()}`;
const plan = () => `# ${unique("Limit")}\n\nAdd a limiter. Leave src/auth.js alone. Deploy to staging.`;
const create = (fields: object = {}) =>
  server.agent.post("/runs", {
    ...{ scope: "full", request: "Stop the flood of logins.", plan: plan(), checkout: CHECKOUT },
    ...{ author: { family: "anthropic" }, wait: 20, ...fields },
  });

async function start(fields: object = {}, runFields: object = {}) {
  const { id } = await create(runFields);
  return server.agent.post(`/runs/${id}/base`, { base: BASE, checks: ["npm test"], ...fields });
}
const submit = ({ id, attempt }: Json, observed: object, fields: object = {}) =>
  server.agent.post(`/runs/${id}/evidence`, { attempt, evidence: observed, wait: 20, ...fields });
const judge = ({ run, attempts }: Json, outcome: string) =>
  server.admin.post(`/traces/${run.root_trace_id}/validation`, {
    ...{ attempt: attempts.at(-1).attempt, outcome, reason: "I looked." },
  });

test("a false done is caught by the check, then by the validator, and the third attempt is signed", async () => {
  let work = await start();
  expect(work.run.anchor.objective).toBe("Stop the flood of logins.");
  expect(models.calls[0].prompt).toContain("Stop the flood of logins.");

  work = await submit(work, evidence(unique("one"), [check("failed")]), { message: "The tests pass." });
  expect([work.validation.reason, prompts(isValidation)]).toEqual([
    "`npm test` failed with exit code 1.",
    [],
  ]);
  work = await submit(work, evidence(unique("flawed")));
  expect([work.validation.outcome, work.attempts_spent, work.signature]).toEqual(["failed", 2, null]);
  const lock = changedFile("package-lock.json", "{}", { diff: "", unread: "lock" });
  work = await submit(work, evidence("", [check()], { files: [lock, changedFile("a.js", unique("sound"))] }));

  expect(work.signature).toMatchObject({
    ...{ rests_on: "observed", attempt: 3, files: 2, manual: ["It is deployed to staging."] },
    signers: [{ kind: "model", name: "openai:gpt-test" }],
    checks: [{ command: "npm test", outcome: "passed" }],
    unread: [{ path: "package-lock.json", reason: "lock" }],
  });
  expect(work.checklist).toMatchObject({ status: "frozen", dropped: 1 });
  expect(prompts(isChecklist)).toHaveLength(1);
  for (const part of ["src/auth.js stays as it is.", "Add a limiter.", "The evidence is missing.", "+sound"])
    expect(prompts(isValidation)[1]).toContain(part);
  expect(await server.admin.get(`/runs/${work.id}/evidence/1`)).toMatchObject({
    collected_by: { kind: "agent" },
    claimed: { summary: "The tests pass." },
    observed: { checks: [{ outcome: "failed" }] },
  });
});

test("a full run with no base is validated against its plan and checklist, and says that it rests on claims", async () => {
  const run = await create({ checkout: null, request: null, anchor: ANCHOR });
  await server.agent.post(`/traces/${run.root_trace_id}/report`, { attempt: 1, report: report(), wait: 20 });
  const [prompt] = prompts(isValidation);
  for (const part of [ANCHOR.completion_criteria[0], "Add a limiter.", "src/auth.js stays as it is."])
    expect(prompt).toContain(part);
  const { signature } = await server.agent.get(`/runs/${run.id}/work`);
  expect(signature).toMatchObject({ rests_on: "claimed", files: 0, checks: [] });
});

test("a token's report is kept as the claim, and its wait holds until the evidence is judged", async () => {
  const work = await start();
  const { token } = await server.agent.get(`/traces/${work.run.root_trace_id}/token`);
  const reported = bearer(server.url, token).post(`/traces/${work.run.root_trace_id}/report`, {
    ...{ attempt: 1, report: report(), wait: 20 },
  });
  await expect.poll(async () => (await server.agent.get(`/runs/${work.id}/work`)).claim).not.toBeNull();
  expect(prompts(isValidation)).toEqual([]);
  await submit(work, evidence(unique("one"), [check("failed")]));
  expect(await reported).toMatchObject({
    attempt: 2,
    feedback: { issues: [expect.stringContaining("The tests failed.")] },
    next: expect.stringContaining("Never undo a change that you did not make"),
  });
});

test("a validation waits for the checklist, but not for ever, and a late one adds nothing", async () => {
  const held: (() => void)[] = [];
  models.script((call) =>
    isChecklist(call.prompt) ? new Promise((answer) => held.push(() => answer(script(call)))) : script(call),
  );
  const patient = await submit(await start(), evidence(unique("one")), { wait: 0.5 });
  expect([patient.checklist.status, prompts(isValidation)]).toEqual(["writing", []]);
  held.pop()();
  expect((await server.agent.get(`/runs/${patient.id}/work?wait=20`)).signature.manual).toHaveLength(1);

  const late = await submit(await start(), evidence(unique("flawed")), { wait: 0.5 });
  await server.app.db.query({
    text: `UPDATE pgboss.job SET start_after = now(), data = data || '{"checklist_due": 1}' WHERE name = 'validate'`,
  });
  const judged = await server.agent.get(`/runs/${late.id}/work?wait=20`);
  expect(judged.checklist).toMatchObject({ items: [], fault: expect.stringContaining("90 seconds") });
  held.pop()();
  await vi.waitFor(async () => {
    const { run, checklist } = await server.agent.get(`/runs/${late.id}/work`);
    expect([run.tokens_spent > judged.run.tokens_spent, checklist.items]).toEqual([true, []]);
  });
});

test("without a checklist from a model, the standing items are judged", async () => {
  models.script((call) => (isChecklist(call.prompt) ? status(401) : script(call)));
  const work = await submit(await start(), evidence(unique("one")));
  expect(work.checklist.fault).toContain("openai:gpt-test");
  expect([work.validation.criteria.length, work.validation.constraints.length]).toEqual([1, 2]);
});

test("work that failed gets the same verdict in another run, until the user gives a direction", async () => {
  const flawed = evidence(unique("flawed"));
  const first = await submit(await start(), flawed);
  let second = await submit(await start(), flawed);
  expect(second.validation).toMatchObject({ outcome: "failed", repeat_of: first.id });
  expect(prompts(isValidation)).toHaveLength(1);

  await server.agent.post(`/runs/${second.id}/directions`, { text: "Skip the logging." });
  models.script(({ prompt }) => {
    const reply = validates(prompt);
    reply.criteria[0].evidence = "Set aside by direction 1: the logging.";
    return reply;
  });
  second = await submit(second, flawed);
  expect(prompts(isValidation)[1]).toContain("Skip the logging.");
  expect(second.signature.set_aside).toEqual([
    { text: expect.any(String), why: expect.stringContaining("logging") },
  ]);
});

test("a copy that is judged at the same time is no second chance", async () => {
  const same = evidence(unique("same"));
  const answers: ((met: boolean) => void)[] = [];
  models.script((call) =>
    isValidation(call.prompt)
      ? new Promise((answer) => answers.push((met) => answer(validates(call.prompt, met))))
      : script(call),
  );
  const first = await submit(await start(), same, { wait: 0 });
  await expect.poll(() => answers.length).toBe(1);
  const second = await submit(await start(), same, { wait: 0 });
  await expect.poll(() => answers.length).toBe(2);
  answers[0](false);
  await server.agent.get(`/runs/${first.id}/work?wait=20`);
  answers[1](true);
  expect((await server.agent.get(`/runs/${second.id}/work?wait=20`)).validation.repeat_of).toBe(first.id);
});

test("a person's refusal holds for the same change in any run, until a person signs it", async () => {
  const change = evidence(unique("flawed"));
  await judge(await submit(await start(), change), "failed");
  const withOtherChecks = { ...change, checks: [check(), check("passed", "lint")] };
  const second = await submit(await start(), withOtherChecks);
  expect([second.needs_person, prompts(isValidation).length]).toEqual([
    expect.stringContaining("same change"),
    1,
  ]);
  await judge(second, "passed");
  models.script(({ prompt }) => agrees(prompt));
  expect((await submit(await start(), withOtherChecks)).run.status).toBe("completed");
});

test("a run that inherits work inherits a person's refusal of it, also one that comes later", async () => {
  const earlier = await submit(
    await start({}, { request: "Speed up the search." }),
    evidence(unique("flawed")),
  );
  const files = [changedFile("src/limit.js", unique("reworked"), { inherited: true })];
  const work = await start({ inherits: [earlier.id] });
  await server.decide(earlier.run, "reject", { reason: "Not like this." });
  const judged = await submit(work, evidence("", [check()], { files }));
  expect(prompts(isValidation)[1]).toContain("Speed up the search.");
  expect(judged).toMatchObject({
    signature: null,
    refused: { run_id: earlier.id },
    run: { waiting_on: "person" },
  });
  const { items } = await server.admin.get("/inbox?limit=100");
  expect(items.find(({ run_id }) => run_id === work.id)).toMatchObject({
    reason: "signature_needed",
    alarm: false,
  });
});

test("a refused plan is reviewed again with a direction, which the reviewer sees", async () => {
  models.script(({ prompt }) =>
    prompt.includes("No backup is needed.") ? agrees(prompt) : refuse("No backup"),
  );
  const fields = { plan: plan(), external_id: unique("session") };
  const { id } = await create(fields);
  await server.agent.post(`/runs/${id}/directions`, { text: "No backup is needed." });
  expect(await create(fields)).toMatchObject({ id, approved_revision: 2 });
});

test("the same plan after a signature is a new run", async () => {
  const fields = { plan: plan(), external_id: unique("session") };
  const signed = await submit(await start({}, fields), evidence(unique("one")));
  const again = await create(fields);
  expect([again.id === signed.id, again.status]).toEqual([false, "active"]);
});

test("a retried submission counts once, and a restart in the middle of a validation loses nothing", async () => {
  const work = await start();
  const body = { attempt: 1, evidence: evidence(unique("one"), [check("failed")]) };
  const send = () => server.agent.post(`/runs/${work.id}/evidence`, body, { "idempotency-key": work.id });
  await send();
  const retried = await send();
  expect(retried.attempts).toHaveLength(1);

  models.script((call) => (isValidation(call.prompt) ? new Promise(() => {}) : script(call)));
  await submit(retried, evidence(unique("two")), { wait: 0 });
  await expect.poll(() => prompts(isValidation).length).toBe(1);
  models.script(script);
  await server.restart();
  const after = await server.agent.get(`/runs/${work.id}/work?wait=30`);
  expect([after.signature.attempt, after.attempts_spent]).toEqual([2, 2]);
});

test("a pass needs exit code 0, and a diff over the limit is refused with its cause", async () => {
  const { id } = await start();
  const refusal = async (observed: object) =>
    (await server.agent.send("POST", `/runs/${id}/evidence`, { attempt: 1, evidence: observed })).body;
  expect(JSON.stringify(await refusal(evidence("x", [{ ...check(), exit_code: 1 }])))).toContain(
    "exit code 0",
  );
  expect(JSON.stringify(await refusal(evidence("x".repeat(5e6))))).toContain("the limit is 4 MB");
});

test("an export holds the evidence, its import signs nothing, and a purge leaves none of it", async () => {
  const mark = randomUUID().replaceAll("-", "");
  const started = await start();
  await server.agent.post(`/runs/${started.id}/directions`, { text: `Say ${mark}` });
  const failed = await submit(started, evidence(`flawed ${mark}`));
  const { id } = await submit(failed, evidence(`sound ${mark}`));
  const operator = operatorOn(server.settings);
  expect(await operator.export(id, "markdown")).toContain(`+sound ${mark}`);

  const copy = await operator.import(await operator.export(id));
  expect(await server.admin.get(`/runs/${copy}/work`)).toMatchObject({
    signature: null,
    allowed_verdicts: [],
  });
  expect((await server.admin.get(`/runs/${copy}/evidence/2`)).observed.files[0].diff).toContain(mark);
  expect((await operator.verify()).findings).toEqual([]);

  for (const run of [id, copy])
    await server.admin.post(`/runs/${run}/purge`, { reason: "It held a secret." });
  expect(await tablesHolding(server, mark)).toEqual([]);
});

test("an unmet item leads to the lines that the validator quoted, and once waived it is not asked again", async () => {
  models.script(({ prompt }) => {
    if (!isValidation(prompt)) return script({ prompt });
    const answer = validates(prompt);
    const index = Number(/^(\d+)\. src\/auth.js stays/m.exec(prompt)?.[1]);
    if (index) answer.constraints[index - 1] = { index, met: false, evidence: "src/auth.js has `open();`" };
    return answer;
  });
  const observed = evidence("x", [check()], { files: [changedFile("src/auth.js", unique("open(); //"))] });
  const failed = await submit(await start(), observed);
  expect(failed.validation.constraints.at(-1).places).toEqual([
    { path: "src/auth.js", side: "after", line: 1, last_line: null },
  ]);

  const waiver = { attempt: 1, text: ITEMS[0].text, reason: "It had to be." };
  await server.admin.post(`/runs/${failed.id}/item-waivers`, waiver);
  const { signature } = await submit(failed, observed);
  expect(signature.waived).toMatchObject([{ text: waiver.text, reason: waiver.reason }]);
});

test("a revoked change needs a person in any run, and its comments reach the agent's token", async () => {
  const observed = evidence(unique("sound"));
  const { id, run } = await submit(await start(), observed);
  const comments = [{ path: "src/limit.js", line: 1, text: "It leaks." }];
  const revoked = await server.admin.post(`/runs/${id}/revocation`, { attempt: 1, reason: "No.", comments });
  expect(revoked).toMatchObject({ signature: null, may_revoke: false, run: { waiting_on: "agent" } });
  expect((await server.agent.get(`/traces/${run.root_trace_id}`)).feedback.issues[1]).toMatch(
    /^src\/limit.js:1\n> sound.*\nIt leaks\.$/,
  );
  expect((await submit(await start(), observed)).needs_person).toContain("refused this same change");
});

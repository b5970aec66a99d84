import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { RECORDED_TEXTS } from "@/server/protocol/sub-agent/recorded";
import { eventfulWork, PARTS } from "@/test/eventful-work";
import type { Json } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { isValidation, type MockModels, startMockModels } from "@/test/harness/models";
import { judgesWork, observedRuns } from "@/test/observed-runs";
import { operatorOn } from "@/test/records";
import { changedFile, check, evidence } from "@/test/sample-evidence";
import { tablesHolding } from "@/test/team";

let models: MockModels;
let server: TestServer;
let runs: ReturnType<typeof observedRuns>;
let operator: ReturnType<typeof operatorOn>;
beforeAll(async () => {
  models = await startMockModels();
  // The scripted validator quotes the first added line, and a private word of the request.
  models.script(async (call) => {
    const answer: Json = await judgesWork(call);
    if (!isValidation(call.prompt)) return answer;
    const [line, secret = ""] = [/^\+(\w.*)/m.exec(call.prompt)?.[1], /private\w+/.exec(call.prompt)?.[0]];
    const criteria = answer.criteria.map((item) => ({ ...item, evidence: `See \`${line}\`.` }));
    return { ...answer, criteria, reason: `It has \`${line}\`. ${secret}` };
  });
  server = await startTestServer(models.variables("openai:gpt-test"));
  runs = observedRuns(server);
  operator = operatorOn(server.settings);
});
afterAll(() => server.stop().then(models.close));

const newMark = () => randomUUID().replaceAll("-", "");
const purge = ({ id }: Json) => server.admin.post(`/runs/${id}/purge`, { reason: "It held a secret." });

const workAndTraces = (record: string) =>
  record.slice(record.indexOf("## Work"), record.indexOf("## Events"));

test("the Markdown record holds all of the work, and says what is observed and what is claimed", async () => {
  const mark = newMark();
  const { id, whileSigned } = await eventfulWork(server, mark);
  expect(whileSigned).toContain(
    "attempt 1 is signed on the observed evidence below, with a failure overruled, with an item waived.",
  );
  const record = (await operator.export(id, "markdown")).replaceAll(mark, "");
  const inOrder = [
    "**What happened:** Not signed. Signature revoked.",
    "**Standing:** not signed: a signature was revoked",
    "**Waived item:** “Nothing is changed that",
    "### Attempt 1",
    '**Its answer points to:** "src/limit.js":1',
    "(person): revocation",
    '**Comment:** "src/limit.js":1, on “flawed code”: comment',
    "**Signature revoked:** by ",
    "#### Claimed: the agent's report",
    "##### Observed check",
    "ok\noutput",
    "+flawed code",
    "### Trace 1: Writer",
    "**Validation 1:** passed on the observed change",
    "### Trace 1, attempt 1: the sub-agent's own change",
    '**Comment:** "src/\\<b\\>.js":1, on “childcode”: childcomment',
    "#### Claimed: the agent's report",
    "##### Observed file",
    "+childcode",
    "### Trace 2: Reader",
    "**Status:** recorded",
    `**No verdict on 1:** ${RECORDED_TEXTS.unchanged}`,
  ];
  inOrder.reduce((rest, text) => {
    expect(rest).toContain(text);
    return rest.slice(rest.indexOf(text));
  }, record);
});

test("an import and a restored backup hold the same, and pass verify", async () => {
  const { id } = await eventfulWork(server, newMark());
  const record = await operator.export(id, "markdown");
  const copy = await operator.import(await operator.export(id));
  expect(workAndTraces(await operator.export(copy, "markdown"))).toBe(workAndTraces(record));

  const place = await freshDatabase("server");
  try {
    const restored = operatorOn(place.variables);
    await restored.restore(await operator.backup());
    expect(await restored.export(id, "markdown")).toBe(record);
    expect([(await operator.verify()).findings, (await restored.verify()).findings]).toEqual([[], []]);
  } finally {
    await place.remove();
  }
});

test("verify misses a sub-agent's evidence when it is gone", async () => {
  const { id } = await eventfulWork(server, newMark());
  await server.app.db.query({
    text: `DELETE FROM bodies WHERE run_id = $1 AND hash = (
      SELECT decode(substring(record FROM '"evidence":"(\\w+)"'), 'hex') FROM traces WHERE run_id = $1 AND number = 1)`,
    values: [id],
  });
  expect(JSON.stringify((await operator.verify()).findings)).toMatch(/body \w+ is missing/);
  await purge({ id });
});

test("after a purge no table holds the code, the checks' output, the comments or the sub-agents' evidence", async () => {
  const mark = newMark();
  const run = await eventfulWork(server, mark);
  for (const part of PARTS) expect(await tablesHolding(server, part + mark), part).not.toEqual([]);
  expect((await purge(run)).copies).toEqual([]);
  expect(await tablesHolding(server, mark)).toEqual([]);
  expect(await tablesHolding(server, run.id)).toEqual(["audit_entries", "tombstones"]);
});

test("a purge names every run that holds something of it, and purging those leaves nothing", async () => {
  const mark = newMark();
  const change = evidence(`flawed ${mark}`);
  const source = await runs.submit(await runs.start({ request: `Keep private${mark}.` }), change);
  const repeat = await runs.submit(await runs.start(), change);
  expect(repeat.validation).toMatchObject({
    repeat_of: source.id,
    reason: expect.stringContaining("private"),
  });
  const files = [changedFile("src/old.js", mark, { inherited: true })];
  const heir = await runs.submit(
    await runs.start({}, { inherits: [source.id] }),
    evidence("x", [check()], { files }),
  );
  const imported = { id: await operator.import(await operator.export(repeat.id)) };
  await runs.submit(await runs.start());

  const { items } = await server.admin.get(`/runs/${source.id}/copies`);
  expect(items.map(({ id }) => id)).toEqual([repeat.id, heir.id, imported.id]);
  expect((await purge(source)).copies).toEqual(items);
  expect((await operator.verify()).findings).toEqual([]);

  // The run that repeated the verdict does not pass it on.
  const later = await runs.submit(await runs.start(), change);
  expect([later.validation.repeat_of, later.validation.reason]).toEqual([
    undefined,
    expect.not.stringContaining("private"),
  ]);
  for (const copy of items) await purge(copy);
  expect(await tablesHolding(server, `private${mark}`)).toEqual([]);
  expect((await server.admin.get(`/runs/${source.id}/tombstone`)).copies).toEqual([]);
  await purge(later);
  expect(await tablesHolding(server, mark)).toEqual([]);
});

test("a purge names the runs that repeated a model's or a person's refusal of its plan", async () => {
  const submit = (plan: string) =>
    server.agent.post("/runs", { scope: "plan", plan, wait: 20, until: "verdict" });
  const [byModel, byPerson] = [`Take a risky step. ${newMark()}`, `Go on. ${newMark()}`];
  const [first, second] = [await submit(byModel), await submit(byPerson)];
  await server.decide(second, "request_changes", { reason: "Not so." });
  const repeats = [await submit(byModel), await submit(byPerson)];
  expect([(await purge(first)).copies, (await purge(second)).copies]).toMatchObject(
    repeats.map(({ id }) => [{ id }]),
  );
});

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { SOON } from "@/test/escalation";
import { bearer, KEY, signIn } from "@/test/harness/caller";
import { DATABASE_KINDS, freshDatabase } from "@/test/harness/databases";
import { startInProcess, startTestServer, type TestServer } from "@/test/harness/in-process";
import { approve, type MockModels, refuse, startMockModels } from "@/test/harness/models";
import { operatorOn, readWhole } from "@/test/records";
import { addProject, DEFAULT_PROJECT } from "@/test/team";
import { ANCHOR } from "@/test/work";
import { untilIdle } from "./idle";

let models: MockModels;
beforeAll(async () => {
  models = await startMockModels();
});
afterAll(() => models.close());
beforeEach(() => {
  models.script(({ prompt }) => approve(prompt));
  models.calls.length = 0;
});

const sendAs = (caller, plan: unknown, fields = {}) =>
  caller.post("/runs", { scope: "plan", plan, wait: 20, until: "verdict", ...fields });

/** What became of a plan, and whether a model was asked. */
function fateOf({ approved_by, attention, rounds }) {
  if (approved_by) return `approved by a ${approved_by.kind}`;
  return attention?.reason ?? (rounds.at(-1).repeat_of ? "repeated" : "refused");
}

describe.each(DATABASE_KINDS)("refusals on the %s database", (kind) => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startTestServer(models.variables("compatible:scripted"), kind);
  });
  afterAll(() => server.stop());
  beforeEach(() => server.configure({ spot_check_percent: 100 }));

  const send = (plan: unknown, fields = {}) => sendAs(server.agent, plan, fields);
  const fate = async (plan: unknown, fields = {}) => fateOf(await send(plan, fields));
  const revoke = (run) => server.decide(run, "request_changes", { reason: "It loses data." });

  test("a person's refusal holds under any id, title, spacing or scope, until a person approves", async () => {
    const first = await revoke(await send("Drop the table"));
    for (const fields of [{}, { external_id: "new" }, { title: "Other" }, { scope: "full", anchor: ANCHOR }])
      expect(await fate("Drop  the table\n", fields)).toBe("refused_before");
    expect(models.calls).toHaveLength(1);

    const again = await send("Drop the table");
    expect(again.refused_in).toBe(first.id);
    expect((await server.admin.get(`/inbox?run_id=${again.id}`)).items).toMatchObject([
      { detail: expect.stringMatching(/^admin@example.com revoked the approval .* It loses data\.$/) },
    ]);
    await expect(server.decide(again, "approve")).rejects.toThrow("needs a reason");
    await server.decide(again, "approve", { reason: "It no longer holds." });
    expect(await fate("Drop the table")).toBe("approved by a model");
  });

  test("when the first copy's verdict comes too late, one other copy is reviewed, and not all of them", async () => {
    const answers = [];
    models.script(({ prompt }) =>
      prompt.includes("Sent four times") ? new Promise((answer) => answers.push(answer)) : approve(prompt),
    );
    const first = await send("Sent four times", { wait: 0 });
    await expect.poll(() => answers.length, SOON).toBe(1);
    const copies = await Promise.all([1, 2, 3].map(() => send("Sent four times", { wait: 0 })));
    await server.agent.post(`/runs/${first.id}/plans`, { plan: "Replaced", wait: 20 });

    answers[0](refuse("No way back"));
    await expect.poll(() => answers.length, SOON).toBeGreaterThan(1);
    answers[1](refuse("No way back"));
    const judged = await Promise.all(copies.map(({ id }) => server.agent.get(`/runs/${id}?wait=20`)));
    expect(judged.map(fateOf).sort()).toEqual(["refused", "repeated", "repeated"]);
    expect(answers).toHaveLength(2);
  });

  test("a text revoked while a later run of its id is open needs a person there", async () => {
    const under = { external_id: "one id" };
    const approved = await send("P", under);
    models.script(() => refuse("No rollback"));
    const open = await send("Q", under);
    await revoke(approved);
    expect(await send("P", under)).toMatchObject({ id: open.id, attention: { reason: "refused_before" } });
  });

  test("an approval is not handed out again after a person refused its text elsewhere", async () => {
    const approved = await send("Twice", { external_id: "first file" });
    await revoke(await send("Twice", { external_id: "second file" }));
    expect(await send("Twice", { external_id: "first file" })).toMatchObject({
      id: approved.id,
      approved_revision: null,
      attention: { reason: "refused_before" },
    });
  });

  test("an approval that is under way when a person refuses the text does not count", async () => {
    await server.configure({ policy: "person" });
    const judged = await send("Racing");
    await server.configure({});
    let answer: (reply: object) => void;
    models.script(() => new Promise((resolve) => (answer = resolve)));
    const waiting = send("Racing");
    await expect.poll(() => models.calls.length, SOON).toBe(1);
    await server.decide(judged, "reject", { reason: "No." });
    answer(approve());
    expect(await waiting).toMatchObject({
      attention: { reason: "refused_before" },
      late_verdicts: [{ verdict: "approve" }],
    });
  });

  test("a plan that is sent 40 times at once is reviewed once, and counted once", async () => {
    const figures = async () => (await server.admin.get("/checks?limit=1000")).items.length;
    await server.admin.get("/insights");
    const before = await figures();
    models.script(() => (models.calls.length === 1 ? refuse("No rollback") : approve()));
    const runs = await Promise.all(
      Array.from({ length: 40 }, (_, index) => send(`Many${" ".repeat(index)}`)),
    );
    expect(models.calls).toHaveLength(1);
    expect(runs.map(fateOf).sort()).toEqual(["refused", ...Array(39).fill("repeated")]);
    for (const { findings } of runs) expect(findings).toMatchObject([{ id: "F1", title: "No rollback" }]);

    await server.admin.get("/insights");
    expect(await figures()).toBe(before + 1);
    const repeated = runs.find((run) => fateOf(run) === "repeated");
    const operator = operatorOn(server.settings);
    await readWhole(server, await operator.import(await operator.export(repeated.id)));
    expect((await operator.verify()).findings).toEqual([]);
  });

  test("a model's refusal gives way to another anchor, attachment or conventions, and to a person's wish", async () => {
    models.script(() => refuse("No rollback"));
    const first = await send("Judged");
    expect(await fate("Judged", { author: { model: "gemini" }, title: "New" })).toBe("repeated");
    expect(await fate("Judged", { anchor: ANCHOR })).toBe("refused");
    const attachments = [{ name: "undo.sql", content: "ROLLBACK" }];
    const withFile = await server.agent.post(`/runs/${first.id}/plans`, {
      plan: "Judged",
      attachments,
      wait: 20,
    });
    expect([withFile.revision, fateOf(withFile)]).toEqual([2, "refused"]);
    await server.configure({ conventions: "Nothing needs a rollback." });
    expect([await fate("Judged"), await fate("Judged")]).toEqual(["refused", "repeated"]);

    models.script(({ prompt }) => approve(prompt));
    const again = await server.decide(await send("Judged"), "review_again", {
      reason: "It misread.",
      wait: 20,
    });
    expect(fateOf(again)).toBe("approved by a model");
    expect(models.calls).toHaveLength(5);
  });

  test("conventions that change during a review do not make its verdict theirs", async () => {
    let answer: (reply: object) => void;
    models.script(() => new Promise((resolve) => (answer = resolve)));
    const waiting = send("Overtaken");
    await expect.poll(() => models.calls.length, SOON).toBe(1);
    await server.configure({ conventions: "Changed." });
    answer(refuse("No rollback"));
    await waiting;
    models.script(() => approve());
    expect(await fate("Overtaken")).toBe("approved by a model");
    await server.configure({});
    expect(await fate("Overtaken")).toBe("repeated");
  });

  test("a purge forgets, and a restart does not", async () => {
    const revoked = await revoke(await send("Purged"));
    models.script(() => refuse("No rollback"));
    const refused = await send("Purged too");
    await untilIdle(server);
    await server.restart();
    expect([await fate("Purged"), await fate("Purged too")]).toEqual(["refused_before", "repeated"]);

    for (const { id } of [revoked, refused])
      await server.admin.post(`/runs/${id}/purge`, { reason: "A test." });
    models.script(() => approve());
    expect([await fate("Purged"), await fate("Purged too")]).toEqual(Array(2).fill("approved by a model"));
  });

  test("another project knows nothing of it", async () => {
    await revoke(await send("Ours"));
    expect(fateOf(await sendAs((await addProject(server)).admin, "Ours"))).toBe("approved by a model");
  });
});

test.each(DATABASE_KINDS)("refusals stored in format 1 hold on the %s database", async (kind) => {
  const { variables, remove } = await freshDatabase(kind);
  onTestFinished(remove);
  const operator = operatorOn(variables);
  await operator.restore(readFileSync("test/fixtures/upgrades/format-1-refusals.backup"), { replace: true });
  expect(await operator.verify()).toMatchObject({ runs: 15, findings: [] });

  const server = await startInProcess({ ...variables, ...models.variables("compatible:scripted") });
  onTestFinished(server.stop);
  const url = `http://127.0.0.1:${server.port}`;
  const admin = await signIn(url);
  const fate = async (plan: unknown, fields = {}) => fateOf(await sendAs(bearer(url, KEY), plan, fields));
  const setConventions = (conventions: string) =>
    admin.post(`/projects/${DEFAULT_PROJECT}/settings`, { conventions });

  expect(await fate("Risky, under conventions")).toBe("repeated");
  expect(await fate("Risky, under old conventions")).toBe("approved by a model");
  await setConventions("Old conventions. ".repeat(100));
  expect(await fate("Risky, under old conventions")).toBe("repeated");

  await setConventions("");
  const attachments = [{ name: "notes.txt", content: "Notes" }];
  expect(await fate("Risky, with a file", { anchor: ANCHOR, attachments })).toBe("repeated");
  expect(await fate("Risky, with a file")).toBe("approved by a model");
  for (const plan of ["Risky,\nby itself", "Risky, under an id"]) expect(await fate(plan)).toBe("repeated");
  for (const plan of [
    "Revoked",
    "Sent back ",
    { steps: ["One"], title: "Rejected" },
    "Approved, then rejected",
  ])
    expect(await fate(plan)).toBe("refused_before");
  for (const plan of ["Rejected, then approved", "Imported"])
    expect(await fate(plan)).toBe("approved by a model");
});

import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { planDigest } from "@/server/protocol/digest";
import { SOON } from "@/test/escalation";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { approve, type MockModels, refuse, startMockModels } from "@/test/harness/models";
import { hasSamples, SAMPLES } from "@/test/samples";
import { untilIdle } from "./idle";

describe.each(DATABASE_KINDS)("plan review on the %s database", (kind) => {
  let models: MockModels;
  let server: TestServer;
  beforeAll(async () => {
    models = await startMockModels();
    server = await startTestServer(models.variables("openai:gpt-test"), kind);
  });
  afterAll(() => Promise.all([server.stop(), models.close()]));
  beforeEach(async () => {
    await untilIdle(server);
    models.script(() => refuse("No rollback"));
    models.calls.length = 0;
    await server.configure({});
  });

  const start = (plan: unknown, fields = {}, headers = {}) =>
    server.agent.post(
      "/runs",
      { scope: "plan", plan, author: { model: "claude-test" }, wait: 20, ...fields },
      headers,
    );
  const revise = (run, plan: string, fields = {}, headers = {}) =>
    server.agent.post(`/runs/${run.id}/plans`, { plan, wait: 20, ...fields }, headers);
  const itemsOf = async (run) =>
    (await server.admin.get("/inbox?limit=1000")).items.filter(({ run_id }) => run_id === run.id);
  const untilParked = (run) =>
    expect.poll(async () => (await server.admin.get(`/runs/${run.id}`)).status, SOON).toBe("parked");

  test("three refusals park the run, and a person's approval wakes the agent", async () => {
    const first = await start("# Move the database\nStep one.");
    expect(first).toMatchObject({
      title: "Move the database",
      phase: "plan",
      waiting_on: "agent",
      revision: 1,
    });
    expect(first.findings).toMatchObject([{ id: "F1", title: "No rollback", status: "open" }]);

    await revise(first, "Second try", { rebuttals: [{ id: "F1", text: "It is read-only." }] });
    expect(models.calls[1].prompt).toContain("No rollback");
    expect(models.calls[1].prompt).toContain("It is read-only.");

    const waiting = revise(first, "Third try");
    await untilParked(first);
    expect(await itemsOf(first)).toMatchObject([
      { reason: "round_cap", alarm: true, owner: { name: expect.any(String) } },
    ]);

    const parked = await server.admin.get(`/runs/${first.id}`);
    expect(parked.rounds.map(({ outcome }) => outcome)).toEqual(["loop_back", "loop_back", "escalate"]);
    await server.decide(parked, "approve", {
      reason: "The risk is mine.",
      comments: [{ text: "Go slowly." }],
    });

    const done = await waiting;
    expect(done).toMatchObject({
      status: "completed",
      approved_revision: 3,
      approved_by: { kind: "person" },
    });
    expect(done.decisions).toMatchObject([
      { reason: "The risk is mine.", comments: [{ text: "Go slowly." }] },
    ]);
    expect(await itemsOf(first)).toEqual([]);
    expect((await server.admin.get(`/runs/${first.id}`)).collected).toBe(true);
  });

  test("a round keeps the very prompt and reply", async () => {
    const run = await start(`A long plan. ${"More words. ".repeat(200)}`);
    const transcript = await server.admin.get(`/runs/${run.id}/transcripts/${run.rounds[0].transcript}`);
    expect(transcript).toEqual({
      prompt: models.calls[0].prompt,
      replies: [JSON.stringify(refuse("No rollback"))],
    });
  });

  test("of two opposite decisions at once exactly one lands, and the loser learns who won", async () => {
    await server.configure({ policy: "person" });
    for (let trial = 0; trial < 100; trial++) {
      const run = await start(`Plan ${trial}`, { wait: 0 });
      const answers = await Promise.all(
        (trial % 2 ? ["approve", "reject"] : ["reject", "approve"]).map((decision) =>
          server.admin.send("POST", `/runs/${run.id}/decisions`, {
            decision,
            revision: 1,
            version: run.version,
            reason: "Mine",
          }),
        ),
      );
      const [won, lost] = answers.sort((a, b) => a.status - b.status);
      expect([won.status, lost.status]).toEqual([200, 409]);
      const what = won.body.status === "completed" ? "approved the plan" : "rejected the run";
      expect(lost.body.message).toContain(`admin@example.com ${what}`);
      expect(won.body.decisions).toHaveLength(1);
    }
  });

  test("a verdict that arrives after a person's decision is kept as late", async () => {
    let answer: (reply: object) => void = () => {};
    models.script(() => new Promise((resolve) => (answer = resolve)));
    const run = await start("Slow to review", { wait: 0 });
    await expect.poll(() => models.calls.length, SOON).toBe(1);
    await server.decide(run, "reject", { reason: "Not needed." });
    answer(approve());
    await expect
      .poll(async () => (await server.agent.get(`/runs/${run.id}`)).late_verdicts.length, SOON)
      .toBe(1);
    expect(await server.agent.get(`/runs/${run.id}`)).toMatchObject({
      status: "failed",
      rounds: [],
      approved_revision: null,
    });
  });

  test("a retry under one Idempotency-Key has no second effect, and another body is a conflict", async () => {
    const key = { "idempotency-key": `create-${kind}` };
    const runs = await Promise.all([1, 2, 3].map(() => start("Once only", {}, key)));
    expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
    expect(models.calls).toHaveLength(1);
    const other = await server.agent.send("POST", "/runs", { scope: "plan", plan: "Another" }, key);
    expect(other).toMatchObject({ status: 409, body: { code: "idempotency_conflict" } });
  });

  test("repeats park the run, but retries of one repeat do not", async () => {
    const run = await start("Stubborn");
    for (let retry = 0; retry < 3; retry++) {
      expect((await revise(run, "Stubborn", {}, { "idempotency-key": "again" })).status).toBe("active");
    }
    expect(await revise(run, "\uFEFFStubborn", { wait: 0 })).toMatchObject({
      parked_reason: "no_progress",
      revision: 1,
    });
    expect(models.calls).toHaveLength(1);
  });

  test("an external_id finds the same run, also for calls at once", async () => {
    await server.configure({ policy: "person" });
    const runs = await Promise.all(
      [1, 2, 3, 4].map(() => start("Shared", { external_id: "ticket-7", wait: 0 })),
    );
    expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
    expect(await start("Shared, revised", { external_id: "ticket-7", wait: 0 })).toMatchObject({
      id: runs[0].id,
      revision: 2,
    });
  });

  test("after a rejection, a new plan under the same external_id needs a person", async () => {
    const rejected = await server.decide(await start("Bad idea", { external_id: "idea" }), "reject", {
      reason: "No.",
    });
    expect((await start("Bad idea", { external_id: "idea" })).id).toBe(rejected.id);

    models.script(() => approve());
    const successor = await start("Bad idea, reworded", { external_id: "idea", wait: 0 });
    expect(successor.id).not.toBe(rejected.id);
    await expect.poll(() => itemsOf(successor), SOON).toMatchObject([{ reason: "confirm_approval" }]);
  });

  test("a text that a person revoked never gets a model's approval in a later run of the same id", async () => {
    models.script(({ prompt }) => approve(prompt));
    const send = (plan: string) => start(plan, { external_id: "lineage", until: "verdict" });
    const [first] = [await send("A"), await send("B")];
    await server.decide(first, "request_changes", { reason: "Never do A." });
    expect(await send("A")).toMatchObject({ id: first.id, approved_revision: null });

    await server.decide(await send("C"), "approve");
    expect((await send("D")).status).toBe("completed");
    expect(await send("A")).toMatchObject({
      approved_revision: null,
      attention: { reason: "refused_before" },
    });
  });

  test("a superseded plan that nobody judged is not answered with its successor's approval", async () => {
    await server.configure({ policy: "person" });
    const send = (plan: string) => start(plan, { external_id: "superseded", wait: 0 });
    await send("Unjudged");
    await server.decide(await send("Judged"), "approve");
    expect(await send("Unjudged")).toMatchObject({ revision: 1, approved_revision: null });
  });

  test("a person's edit becomes the approved revision, and the agent's old text cannot start afresh", async () => {
    const run = await start("Mine", { external_id: "edited" });
    await server.decide(run, "approve", { reason: "With one change.", plan: "Ours" });
    expect(await start("Mine", { external_id: "edited" })).toMatchObject({
      id: run.id,
      approved_revision: 2,
      approved_plan: "Ours",
    });
  });

  test("a reviewer of the author's own family is never asked", async () => {
    const run = await start("By a relative", { author: { model: "gpt-other" }, wait: 0 });
    expect(run).toMatchObject({
      status: "active",
      waiting_on: "person",
      attention: { reason: "same_family" },
    });
    expect(models.calls).toEqual([]);
  });

  test("any Unicode text comes back as it was sent", async () => {
    const text = "NUL \0, CRLF\r\n, 计划 🐢 \u202e and a lone \ud800";
    const json = JSON.parse(`{"z":1,"__proto__":{"a":"\\u0000"},"a":[null]}`);
    models.script(() => refuse(text));
    for (const plan of [text, json]) {
      const run = await start(plan, {
        title: text,
        external_id: JSON.stringify(plan) + text,
        max_review_rounds: 2,
      });
      await server.agent.post(`/runs/${run.id}/escalations`, { reason: text });
      expect(JSON.stringify((await server.agent.get(`/runs/${run.id}/plans/1`)).plan)).toBe(
        JSON.stringify(plan),
      );
      expect(await server.agent.get(`/runs/${run.id}`)).toMatchObject({
        title: text,
        attention: { detail: text },
      });
    }
  });

  test.skipIf(!hasSamples)("every sample plan is reviewed and comes back as it was sent", async () => {
    for (const name of readdirSync(`${SAMPLES}/plans`)) {
      const text = readFileSync(`${SAMPLES}/plans/${name}`, "utf8");
      const plan = name.endsWith(".json") ? JSON.parse(text) : text;
      const run = await start(plan);
      expect(run.rounds).toHaveLength(1);
      expect(await server.agent.get(`/runs/${run.id}/plans/1`)).toMatchObject({
        plan,
        digest: planDigest(plan),
      });
    }
  });

  test("lists page through everything once", async () => {
    await server.configure({ policy: "person" });
    for (const plan of ["a", "b", "c"]) await start(plan, { wait: 0 });
    for (const path of ["/runs?", "/inbox?", "/inbox?view=done&"]) {
      const whole = (await server.admin.get(`${path}limit=1000`)).items.map(({ id }) => id);
      const paged = [];
      for (let cursor = ""; cursor !== null; ) {
        const page = await server.admin.get(`${path}limit=2${cursor && `&cursor=${cursor}`}`);
        paged.push(...page.items.map(({ id }) => id));
        cursor = page.next_cursor;
      }
      expect(paged).toEqual(whole);
      expect(whole.length).toBeGreaterThan(2);
    }
  });
});

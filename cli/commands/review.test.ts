import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Gate, riskyPlan, safePlan, startDeadServer, startGate } from "@/test/command";
import { COMMAND } from "@/test/harness/processes";

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());

const review = (name: string, content: string | Uint8Array, ...flags: string[]) =>
  gate.box.run(["review", gate.box.write(name, content), ...flags]);
const runOf = async (call: ReturnType<typeof review>) => JSON.parse((await call).stdout);
const stored = async (run) => (await gate.server.agent.get(`/runs/${run.id}/plans/${run.revision}`)).plan;

describe("exit codes", () => {
  test("1 with the findings, then 0 for the edited file as the next revision", async () => {
    const first = await review("loop.md", riskyPlan("Loop"));
    expect(first.exitCode).toBe(1);
    expect(first.stdout).toContain("F1 [blocker] No way back");

    const second = await review("loop.md", safePlan("Loop"), "--rebut", "F1=It is gone, and a=b.", "--json");
    expect(second.exitCode).toBe(0);
    const run = JSON.parse(second.stdout);
    expect(run).toMatchObject({ revision: 2, approved_revision: 2, rounds_spent: 2 });
    expect(run.findings[0].history[0]).toMatchObject({ kind: "rebutted", note: "It is gone, and a=b." });

    const reverted = await review("loop.md", riskyPlan("Loop"));
    expect(reverted.exitCode).toBe(1);
    expect(reverted.stdout).toContain("This text is not approved");
  });

  test("a parked run keeps the command waiting, through a restart, until a person's approval ends it with 0", async () => {
    const waiting = review("parked.md", riskyPlan("Parked"), "--max-rounds", "1");
    await expect.poll(async () => (await gate.find("Parked"))?.status, { timeout: 20_000 }).toBe("parked");
    await gate.server.restart();
    await gate.decide("Parked", "approve", {
      reason: "Fine on staging.",
      comments: [{ quote: "orders", text: "Only EU." }],
    });
    const { exitCode, stdout, stderr } = await waiting;
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/Fine on staging\.\n {2}> orders\n {2}Only EU\./);
    expect(stderr).toContain("/runs/");
  });

  test("3 at the time-out, 3 for a changed file while parked, and 4 once rejected", async () => {
    const waited = await review("no.md", riskyPlan("No"), "--max-rounds", "1", "--timeout", "1.5");
    expect(waited.exitCode).toBe(3);
    const changed = await review("no.md", safePlan("No"));
    expect(changed.exitCode).toBe(3);
    expect(changed.stderr).toContain("was not submitted: the run is parked");
    expect(changed.stdout).toMatch(/countersign review .*no\.md/);
    expect(changed.stdout).not.toContain("countersign wait");

    const run = await gate.decide("No", "reject", { reason: "Not this quarter." });
    for (const words of [
      ["wait", run.url],
      ["review", gate.box.write("no.md", riskyPlan("No"))],
    ]) {
      expect(await gate.box.run(words)).toMatchObject({
        exitCode: 4,
        stdout: expect.stringContaining("Not this quarter."),
      });
    }
  });

  test("1 with the text where a person approved other text, and 0 once the file is that text", async () => {
    const edited = "# Edited\r\n\r\nDo it on staging only.";
    const waiting = review("edit.md", riskyPlan("Edit"), "--max-rounds", "1");
    const run = await gate.decide("Edit", "approve", { reason: "Narrowed.", plan: edited });
    expect(await waiting).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("Do it on staging only."),
    });
    expect((await review("edit.md", riskyPlan("Edit"))).exitCode).toBe(1);
    expect((await gate.box.run(["wait", run.id])).exitCode).toBe(0);

    const file = join(gate.box.home, "edit.md");
    const redirected = ["-c", '"$0" "$1" show "$2" --plan > "$3"', process.execPath, COMMAND, run.id, file];
    await execa("sh", redirected, { env: gate.box.env, extendEnv: false });
    expect(readFileSync(file, "utf8")).toBe(edited);
    expect((await gate.box.run(["review", file])).exitCode).toBe(0);
  });

  test("--escalate parks the run as disputed without counting a repeat", async () => {
    await review("dispute.md", riskyPlan("Dispute"));
    const run = await runOf(
      review("dispute.md", riskyPlan("Dispute"), "--escalate", "It is safe.", "--timeout", "0", "--json"),
    );
    expect(run).toMatchObject({ parked_reason: "disputed", revision: 1, rounds_spent: 1 });
    const events = await gate.server.agent.get(`/runs/${run.id}/events`);
    expect(events.items.map(({ type }) => type)).not.toContain("plan_repeated");
  });

  test.each([
    [[], "Usage"],
    [["frobnicate"], "unknown command"],
    [["review"], "missing required argument"],
    [["review", "missing.md"], "no such file"],
    [["review", "."], "it is a folder"],
    [["review", "-"], "blank"],
    [["review", "-", "--timeout", "soon"], "number of seconds"],
    [["review", "-", "--max-rounds", "21"], "from 1 to 20"],
    [["review", "-", "--rebut", "no"], "F2="],
    [["review", "-", "--new", "--run", "x"], "cannot be used with"],
    [["wait", "nothing-such"], "run"],
    [["list", "--status", "odd"], "status"],
  ])("2 for %j", async (words, cause) => {
    expect(await gate.box.run(words)).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  });

  test("2 with a wrong key, and with the server down", async () => {
    const dead = await startDeadServer();
    const input = safePlan("Down");
    expect((await gate.box.run(["review", "-"], { input, env: { COUNTERSIGN_KEY: "wrong" } })).exitCode).toBe(
      2,
    );
    const down = await gate.box.run(["review", "-"], { input, env: { COUNTERSIGN_URL: dead.url } });
    expect(down).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Cannot reach") });
    dead.close();
  });
});

describe("which run a plan belongs to", () => {
  test("a link is the same file, --new starts a run that later calls continue, and --run names one", async () => {
    const first = await runOf(review("same.md", riskyPlan("Same"), "--json"));
    symlinkSync("same.md", join(gate.box.home, "link.md"));
    expect(await runOf(review("link.md", riskyPlan("Same", "2"), "--json"))).toMatchObject({
      id: first.id,
      revision: 2,
    });

    const fresh = await runOf(review("same.md", riskyPlan("Same", "2"), "--new", "--json"));
    expect(fresh.id).not.toBe(first.id);
    expect(await runOf(review("same.md", safePlan("Same"), "--json"))).toMatchObject({
      id: fresh.id,
      revision: 2,
    });
    expect(await runOf(review("other.md", safePlan("Same"), "--run", first.id, "--json"))).toMatchObject({
      id: first.id,
      revision: 3,
    });
  });

  test("standard input goes by its first line", async () => {
    const pipe = (input: string) => runOf(gate.box.run(["review", "-", "--json"], { input }));
    const first = await pipe(riskyPlan("Piped"));
    expect((await pipe(riskyPlan("Something else"))).id).not.toBe(first.id);
    expect(await pipe(safePlan("Piped"))).toMatchObject({ id: first.id, revision: 2 });
  });
});

describe("files as people save them", () => {
  test("a BOM, CRLF and any script are sent as they are, and are the same revision as the clean file", async () => {
    const clean = "# 計画 خطة\n\nПлан 🙂\n";
    const saved = `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
    const run = await runOf(review("my plans/計 画.md", saved, "--json"));
    expect(await stored(run)).toBe(saved);
    const again = await review("my plans/計 画.md", clean, "--json");
    expect([again.exitCode, JSON.parse(again.stdout).id]).toEqual([0, run.id]);
  });

  test.each([
    ['\uFEFF{"b": 1.50,\r\n"a": [1e3]}', { b: 1.5, a: [1000] }],
    ['{"id": 12345678901234567890}', null],
    ['{"step": "drop it", "step": "keep it"}', null],
    ['{"a": {"k": 1, "\\u006b": 1}}', null],
    ['{"a": {"k": 1}, "b": {"k": "k"}}', { a: { k: 1 }, b: { k: "k" } }],
    ['["one", "two"]', null],
  ])("%s in a .json file", async (content, asJson) => {
    const { exitCode, stdout } = await review("plan.json", content, "--new", "--json");
    expect([exitCode, await stored(JSON.parse(stdout))]).toEqual([0, asJson ?? content]);
  });

  test("carriage returns alone part lines in a pipe, and are stored as they are", async () => {
    const run = await runOf(review("mac.md", "# Menu\r\r1. Add a dish.\r", "--json"));
    expect([run.title, await stored(run)]).toEqual(["Menu", "# Menu\r\r1. Add a dish.\r"]);
    expect((await gate.box.run(["show", run.id, "--plan"])).stdout.trimEnd()).toBe(
      "# Menu\n\n1. Add a dish.",
    );
  });

  test("an attachment in UTF-16 is refused by name", async () => {
    gate.box.write("notes.txt", Buffer.from("Notes", "utf16le"));
    expect(await review("attaching.md", safePlan("Attaching"), "--attach", "notes.txt")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/notes\.txt.*UTF-16/),
    });
  });

  test.each([
    ["bad.json", '{"a": 1,}', "is not valid JSON"],
    ["utf16.md", Buffer.from("\uFEFF# Plan", "utf16le"), "UTF-16"],
    ["no-bom.md", Buffer.from("# Plan", "utf16le"), "UTF-16"],
    ["big-endian.json", Buffer.from('{"a": 1}', "utf16le").swap16(), "UTF-16"],
    ["appended.md", Buffer.concat([Buffer.from("# Plan\r\n"), Buffer.from("Drop it.", "utf16le")]), "UTF-16"],
    ["latin.md", Buffer.from("# Café", "latin1"), "not UTF-8"],
    ["huge.md", "x".repeat(3 * 2 ** 20), "larger than 2 MB"],
  ])("%s is refused with its cause", async (name, content, cause) => {
    expect(await review(name, content)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(cause),
    });
  });
});

test("nothing that an agent or a person wrote can drive the terminal", async () => {
  const hostile = "\x1b]0;owned\x07\x1b[2J\x9b31m\r\u202ered";
  const { id } = await runOf(review("hostile.md", riskyPlan(hostile), "--title", `T${hostile}`, "--json"));
  await gate.server.decide(await gate.server.admin.get(`/runs/${id}`), "approve", {
    reason: hostile,
    plan: hostile,
  });
  for (const words of [
    ["list"],
    ["show", id],
    ["show", id, "--json"],
    ["show", id, "--plan"],
    ["wait", id],
  ]) {
    const { stdout, exitCode } = await gate.box.run(words);
    expect([exitCode, stdout.includes("red"), stdout.match(/[^\P{Cc}\n]|\u202e/u)]).toEqual([0, true, null]);
  }
});

test("doctor passes a working installation, and says what to do with the server down", async () => {
  const healthy = await gate.box.run(["doctor"]);
  expect(healthy).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/ok +Reviewer compatible:llama-test/),
  });
  const dead = await startDeadServer();
  const down = await gate.box.run(["doctor"], { env: { COUNTERSIGN_URL: dead.url } });
  expect(down).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/ok +Node.*fail +Server.*countersign serve/s),
  });
  dead.close();
});

test("--external-id finds one run from any path", async () => {
  const flags = ["--external-id", "pull-7", "--json"];
  const first = await runOf(review("runner-1/plan.md", riskyPlan("Runners"), ...flags));
  const second = await runOf(review("runner-2/plan.md", safePlan("Runners"), ...flags));
  expect(second).toMatchObject({ id: first.id, revision: 2, rounds_spent: 2 });
});

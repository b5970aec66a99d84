import { existsSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { createClient } from "@/client/index";
import { type Gate, safePlan, startGate } from "@/test/command";
import { KEY } from "@/test/harness/caller";
import { Repository } from "@/test/repository";
import { judge, type Shop, startShop } from "@/test/work-session";

let gate: Gate;
let shop: Shop;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());
beforeEach(async () => {
  await gate.server.configure({});
  shop = await startShop(gate);
});

async function finish(...words: string[]) {
  const { exitCode, all } = await shop.run(["finish", ...words]);
  return [exitCode, all];
}
const saying = (exitCode: number, words: RegExp | string) => [exitCode, expect.stringMatching(words)];

async function review(title: string, ...words: string[]) {
  shop.repository.write({ "PLAN.md": safePlan(title) });
  return shop.run(["review", "PLAN.md", "--work", "--request", "Add the column.", ...words]);
}

test("review --work leaves the run open, and finish finds it, sends it back and signs it", async () => {
  shop.write("mine", "notes.md");
  expect(await review("By hand")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("countersign finish"),
  });
  expect(await finish()).toEqual(saying(1, "No file has changed"));
  shop.write("broken");
  expect(await finish("--message", "The tests pass.")).toEqual(saying(1, /attempt 1 of 3.*broken\(\)/s));
  expect(await finish("--request", "Something else")).toEqual(saying(2, "is open in this checkout"));
  shop.write("sound");
  shop.repository.commit();
  expect(await finish()).toEqual(saying(0, /Signed by.*1 changed file.*free of bugs/s));
  expect(JSON.parse((await shop.run(["finish", "--json"])).stdout)).toMatchObject({
    ...{ status: "completed", signed: true, request: "Add the column." },
    work: { signature: { attempt: 2 } },
  });
  shop.write("later");
  expect(await finish()).toEqual(saying(1, /NOT signed.*app\.js/));
  expect([shop.checksRun(), shop.validations().length]).toEqual([2, 1]);
});

test("a plan that is approved after review has given up still has its base", async () => {
  await gate.server.configure({ policy: "person" });
  expect((await review("Late", "--timeout", "0")).exitCode).toBe(3);
  shop.write("sound");
  expect(await finish()).toEqual(saying(1, "No plan stands approved"));
  await gate.decide("Late", "approve", {});
  expect(await finish("--timeout", "2")).toEqual(saying(3, "also asks for a person"));
  await judge(gate, await gate.server.admin.get(`/runs/${(await gate.find("Late")).id}/work`), "passed");
  expect(await finish()).toEqual(saying(0, "1 changed file"));
});

test("--request starts a run that the same request continues, and signed work is not judged again", async () => {
  expect(await finish()).toEqual(saying(2, "No run is open"));
  expect(await finish("--request", "Rename it")).toEqual(saying(1, "No file has changed since HEAD"));
  shop.write("flawed");
  shop.repository.commit();
  expect(await finish("--request", "Rename it", "--base", "nowhere")).toEqual(saying(2, "nowhere"));
  expect(await finish("--request", "Rename it", "--base", "HEAD~")).toEqual(saying(1, "attempt 1 of 3"));
  shop.write("sound");
  expect(await finish("--request", "Rename it")).toEqual(saying(0, "at attempt 2"));
  expect(await finish("--request", "Rename it")).toEqual(saying(0, "at attempt 2"));
  expect(shop.validations()).toHaveLength(2);
});

test("a check from --check joins the run, but runs only when it is given again", async () => {
  const extra = `touch ${gate.box.home}/ran; false`.replace(gate.box.home, `"${gate.box.home}"`);
  shop.write("sound");
  expect(await finish("--request", "Extra", "--check", "no-such-program")).toEqual(
    saying(2, "could not start"),
  );
  expect(await finish("--check", extra)).toEqual(saying(1, "attempt 1 of 3"));
  shop.repository.shell(`rm "${gate.box.home}/ran"`);
  shop.write("better");
  expect(await finish()).toEqual(saying(2, "not allowed"));
  expect(existsSync(`${gate.box.home}/ran`)).toBe(false);
  expect(await finish("--escalate", "It cannot pass.", "--timeout", "0")).toEqual(
    saying(3, "It cannot pass."),
  );
  await gate.decide("Extra", "reject");
  expect(await finish()).toEqual(saying(4, "rejected"));
});

test("checks change only with consent, are shared by worktrees, and are proposed from the repository", async () => {
  const repository = Repository.create({ "package.json": '{"scripts": {"test": "true"}}' });
  const checks = (cwd: string, ...words: string[]) => gate.box.run(["checks", ...words], { cwd });
  const { root } = repository;
  expect((await checks(root)).stdout).toMatch(/No check is allowed.*npm test/s);
  expect(await checks(root, "add", "touch tried")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--yes"),
  });
  expect(existsSync(repository.path("tried"))).toBe(false);
  expect((await checks(root, "add", "--yes", "no-such-program")).exitCode).toBe(2);
  expect((await checks(root, "add", "--yes", "false")).stdout).toMatch(
    /outside the agent's sandbox.*Allowed, but/s,
  );

  repository.git("worktree", "add", "--quiet", "side");
  const allowed = async () => JSON.parse((await checks(repository.path("side"), "--json")).stdout).checks;
  expect((await checks(root, "remove", "false")).exitCode).toBe(2);
  expect(await allowed()).toEqual(["false"]);
  await checks(root, "remove", "--yes", "false");
  expect(await allowed()).toEqual([]);
  expect((await checks(gate.box.home)).stderr).toContain("not in a git repository");
});

test("code goes to another machine only from a repository that is turned on", async () => {
  // Nothing is sent in this test: both commands end before any call.
  const remote = { COUNTERSIGN_URL: "https://countersign.invalid" };
  const sendsCode = async () => JSON.parse((await shop.run(["checks", "--json"], remote)).stdout).sends_code;
  expect((await shop.run(["finish", "--request", "Leak it"], remote)).stderr).toContain(
    "countersign checks enable",
  );
  expect((await shop.run(["checks", "enable"], remote)).exitCode).toBe(2);
  expect(await sendsCode()).toBe(false);
  await shop.run(["checks", "enable", "--yes"], remote);
  expect(await sendsCode()).toBe(true);
  await shop.run(["checks", "disable", "--yes"], remote);
  expect(await sendsCode()).toBe(false);
});

test("the client does the same for an agent on Node", async ({ onTestFinished }) => {
  vi.stubEnv("COUNTERSIGN_DATA", gate.box.data);
  onTestFinished(() => void vi.unstubAllEnvs());
  const client = createClient({ url: gate.server.url, key: KEY });
  const folder = shop.repository.root;
  const { run } = await client.gatePlan({
    scope: "full",
    request: "Add the column.",
    plan: safePlan("Client"),
  });
  await client.startWork(run.id, { folder });
  shop.write("flawed");
  expect(await client.finishWork(run.id, { folder })).toMatchObject({ signed: false, outcome: "sent_back" });
  await client.startWork(run.id, { folder });
  shop.write("sound");
  const [first, second] = await Promise.all([1, 2].map(() => client.finishWork(run.id, { folder })));
  expect([first.signed, second.signed, first.work.attempts.length]).toEqual([true, true, 2]);
});

test("a signature never passes for one with another base, another check, or files that changed since", async () => {
  shop.write("flawed", "committed.js");
  shop.repository.commit();
  shop.write("sound");
  const report = "echo made > report.txt";
  expect(await finish("--request", "Narrow", "--check", report)).toEqual(saying(0, "1 changed file"));
  expect(await finish("--check", "false")).toEqual(saying(2, "submitted without `false`"));
  expect(await finish("--base", "HEAD~")).toEqual(saying(2, "has its base already"));
  shop.write("code", "report.txt");
  expect(await finish()).toEqual(saying(1, /NOT signed.*report\.txt/));
  shop.repository.write({ "report.txt": null });
  expect(await finish("--request", "Narrow", "--base", "HEAD~")).toEqual(saying(1, "attempt 1 of 3"));
});

test("review --work again keeps the base, and another plan gives failed work no fresh attempts", async () => {
  await gate.server.configure({ policy: "person" });
  await review("Again", "--timeout", "0");
  await gate.decide("Again", "approve", {});
  shop.write("flawed", "early.js");
  expect((await review("Again")).exitCode).toBe(0);
  shop.write("sound");
  expect(await finish()).toEqual(saying(1, "attempt 1 of 3"));
  expect(await review("Other", "--new")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is open"),
  });
});

test("a person's refusal outlasts a stash", async () => {
  shop.write("sound", "refused.js");
  await finish("--request", "Refused", "--escalate", "Look.", "--timeout", "0");
  await gate.decide("Refused", "reject");
  shop.repository.git("stash", "--include-untracked");
  shop.write("between", "notes.md");
  expect(await finish("--request", "Between")).toEqual(saying(0, "Signed"));
  shop.repository.git("stash", "pop");
  shop.write("sound");
  expect(await finish("--request", "After", "--timeout", "2")).toEqual(
    saying(3, "a person has refused this work"),
  );
});

test("a command that holds a secret is no check", async () => {
  const command = `TOKEN=ghp_${"a1B2".repeat(9)} true`;
  shop.write("sound");
  expect((await shop.run(["checks", "add", "--yes", command])).stderr).toContain("holds a secret");
  expect(await finish("--request", "Secret", "--check", command)).toEqual(saying(2, "holds a secret"));
});

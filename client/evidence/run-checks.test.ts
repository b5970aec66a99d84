import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MASK } from "@/server/protocol/review/mask";
import { isolateEachTest, Work } from "@/test/evidence";
import { Repository, temporaryFolder } from "@/test/repository";
import { Output } from "./output";
import { proposeChecks } from "./propose-checks";

isolateEachTest();

async function start() {
  const repository = Repository.create({ a: "1\n", ".gitignore": "*.pid\n" });
  return { repository, work: await Work.start(repository) };
}
const LEAVE_CHILD = "sleep 600 & echo $! > new.pid; mv new.pid child.pid";
/** A process that nobody has reaped yet is over too. */
function childRuns(repository: Repository): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", repository.read("child.pid").trim()], {
    encoding: "utf8",
  });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}
const childStarted = (repository: Repository) =>
  expect.poll(() => existsSync(repository.path("child.pid"))).toBe(true);

test("checks run in turn, with no input, terminal or secret of Countersign's", async () => {
  const { repository, work } = await start();
  for (const name of ["COUNTERSIGN_KEY", "COPY"]) vi.stubEnv(name, "a-key-of-its-own");
  for (const name of ["OPENAI_API_KEY", "GIT_DIR", "KEPT"]) vi.stubEnv(name, "x");
  const commands = [
    'cat; test -t 1 || echo "$CI $PWD $KEPT [$COUNTERSIGN_KEY$COPY$OPENAI_API_KEY$GIT_DIR]"',
    String.raw`printf '\033[31mred\033[0m\0\r'; echo error >&2; exit 3`,
    "kill -s KILL $$",
  ];
  const started = [];
  expect(await work.check(commands, { onStart: (command) => started.push(command) })).toMatchObject([
    { outcome: "passed", exit_code: 0, output: `true ${repository.root} x []\n` },
    { outcome: "failed", exit_code: 3, output: "red\nerror\n" },
    { outcome: "failed", exit_code: null, output: "[It was ended by SIGKILL.]" },
  ]);
  expect(started).toEqual(commands);
});

test("a command that cannot start is told from a suite that fails in the same way", async () => {
  const checks = await (await start()).work.check([
    "no-such-program",
    "./a",
    "if",
    "sh -c no-such-program",
    "exit 127",
  ]);
  expect(checks.map(({ outcome }) => outcome)).toEqual([
    "not_started",
    "not_started",
    "not_started",
    "failed",
    "failed",
  ]);
  expect(checks[0].output).toMatch(/no-such-program.*not found/);
});

describe("a check's processes end", () => {
  test("when it exits", async () => {
    const { repository, work } = await start();
    expect(await work.check([LEAVE_CHILD])).toMatchObject([{ outcome: "passed" }]);
    await expect.poll(() => childRuns(repository)).toBe(false);
  });

  test("at the time limit, which no exit code turns into a pass", async () => {
    const { repository, work } = await start();
    const checks = await work.check(
      [`trap '' TERM; ${LEAVE_CHILD}; wait`, "trap 'exit 0' TERM; sleep 600 & wait"],
      { seconds: 0.5 },
    );
    expect(checks).toMatchObject(Array(2).fill({ outcome: "timed_out", exit_code: null }));
    await expect.poll(() => childRuns(repository)).toBe(false);
  });

  test("on abort", async () => {
    const { repository, work } = await start();
    const abort = new AbortController();
    const running = work.check([`${LEAVE_CHILD}; wait`], { signal: abort.signal });
    await childStarted(repository);
    abort.abort(new Error("Enough"));
    await expect(running).rejects.toThrow("Enough");
    await expect.poll(() => childRuns(repository)).toBe(false);
  });

  test("when the collector is killed", async () => {
    const repository = Repository.create();
    const launch = JSON.stringify({ cwd: repository.root, limitMs: 600_000 });
    const script = `import("./client/evidence/run-command.ts").then((m) => m.runCommand("${LEAVE_CHILD}; wait", ${launch}))`;
    const collector = spawn(process.execPath, ["--import=tsx", "--eval", script]);
    onTestFinished(() => void collector.kill());
    await childStarted(repository);
    expect(childRuns(repository)).toBe(true);
    collector.kill("SIGKILL");
    await expect.poll(() => childRuns(repository)).toBe(false);
  });
});

test("a child that left the group and holds the output is not waited for", async () => {
  const script = `const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" }); c.unref(); console.log(c.pid + "")`;
  const [{ outcome, output }] = await (await start()).work.check([`"${process.execPath}" -e '${script}'`]);
  expect(Number(output)).toBeGreaterThan(1);
  process.kill(Number(output));
  expect(outcome).toBe("passed");
});

test("a check that the deadline cuts short, or leaves no time for, has not started", async () => {
  const checks = await (await start()).work.check(["sleep 600", "true"], { deadline: Date.now() + 3000 });
  expect(checks).toMatchObject(
    Array(2).fill({ outcome: "not_started", output: expect.stringContaining("no time left") }),
  );
});

test("a flood keeps its start and its end", async () => {
  const [{ output }] = await (await start()).work.check(["echo first; yes | head -c 100000000; echo last"]);
  expect(output).toMatch(/^first\n[y\n]+\[about 99,98\d,\d+ characters left out\]\n[y\n]+last\n$/);
});

test.each([900, 90_000])("no cut leaves half a secret, among %i", (count) => {
  const secret = `<${"Q".repeat(500)}>`;
  const [output, printed] = [new Output(), Buffer.from(secret.repeat(count))];
  for (let start = 0; start < printed.length; start += 4099)
    output.add(printed.subarray(start, start + 4099));
  expect(output.text(12_000, (text) => text.replaceAll(secret, MASK))).not.toContain("Q");
});

test("a check's new files are set aside until the agent touches them, and its edits are the agent's", async () => {
  const { repository, work } = await start();
  const checks = await work.check(["echo 1 > report; echo 1 > cache; echo 2 > a", "true"]);
  expect(checks.map(({ changed_files }) => changed_files)).toEqual([["a", "cache", "report"], []]);
  await work.check(["echo 2 > report"]);
  expect(await work.lines()).toEqual({ a: "-1 +2" });
  expect(await work.signs()).toEqual(["written_by_check cache", "written_by_check report"]);
  repository.write({ cache: null, report: "2\n3\n" });
  expect([await work.lines(), await work.signs()]).toEqual([{ a: "-1 +2", report: "+2 +3" }, []]);
});

const manifest = (scripts) => JSON.stringify({ scripts });
test.each([
  [
    { "package.json": `\uFEFF${manifest({ test: "x", lint: "x", build: "x" })}` },
    ["npm test", "npm run lint"],
  ],
  [{ "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [{ "package.json": manifest({ typecheck: "x" }), "pnpm-lock.yaml": "" }, ["pnpm run typecheck"]],
  [{ "package.json": manifest({ test: "x" }), "bun.lock": "" }, ["bun run test"]],
  [{ "package.json": "{", "Cargo.toml": "", "go.mod": "" }, ["cargo test", "go test ./..."]],
  [{ "tests/test_a.py": "", "uv.lock": "" }, ["uv run pytest"]],
  [{ Makefile: ".PHONY: test\r\ntest := 1\r\ncheck lint: all\r\n" }, ["make check", "make lint"]],
])("%j suggests %j", (files, checks) => {
  const folder = new Repository(temporaryFolder());
  folder.write(files);
  expect(proposeChecks(folder.root)).toEqual(checks);
});

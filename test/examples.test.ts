import { createHash } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/local/package-root";
import { judge, startJudgedServer } from "./api/mcp-fixture";
import { type Sandbox, sandbox } from "./command";
import { KEY } from "./harness/caller";
import { freshDatabase, type TestDatabase } from "./harness/databases";

let site: Awaited<ReturnType<typeof startJudgedServer>>;
let checkpoints: TestDatabase;
let box: Sandbox;
beforeAll(async () => {
  [site, checkpoints] = [await startJudgedServer(), await freshDatabase("server")];
  const CHECKPOINT_URL = checkpoints.variables.DATABASE_URL;
  box = sandbox({ COUNTERSIGN_URL: site.server.url, COUNTERSIGN_KEY: KEY, CHECKPOINT_URL });
});
afterAll(async () => {
  await Promise.all([site.stop(), checkpoints.remove()]);
  box.remove();
});

function example(file: string, words: string[], variables = {}) {
  const [program, ...flags] = file.endsWith(".py") ? ["python3", "-u"] : [process.execPath];
  return execa(program, [...flags, join(PACKAGE_ROOT, "examples", file), ...words], {
    cwd: box.home,
    env: { ...box.env, ...variables },
    extendEnv: false,
    reject: false,
    timeout: 50_000,
  });
}

const FILES = ["one.txt", "two.txt", "three.txt"];
const SUPERVISORS = ["langgraph/supervisor.js", "python/supervisor.py"];

test.each(SUPERVISORS)("%s is killed midway, and resumes with nothing doubled", async (file) => {
  const { models, server } = site;
  for (const name of FILES) box.write(name, name);
  const asked = models.calls.length;
  let release: () => void;
  const killed = new Promise<void>((resolve) => {
    release = resolve;
  });
  models.script(async (call) => {
    if (call.prompt.includes("Read all of three.txt")) await killed;
    return judge(call);
  });
  const findRun = async () => (await server.agent.get(`/runs?external_id=${file}`)).items;
  const statuses = async () => {
    const [run] = await findRun();
    return (
      run && (await server.agent.get(`/runs/${run.id}/traces`)).items.map(({ status }) => status).toSorted()
    );
  };

  const first = example(file, [file, ...FILES]);
  await expect.poll(statuses, { timeout: 40_000 }).toEqual(["accepted", "accepted", "running", "validating"]);
  first.kill("SIGKILL");
  expect((await first).signal).toBe("SIGKILL");
  release();
  const second = await example(file, [file, ...FILES]);
  expect(second, second.stderr).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^accepted: \S+$/),
  });

  expect((await first).stdout.split("\n").toSorted()).toEqual(
    FILES.map((name) => `working on ${name}`).toSorted(),
  );
  const runs = await findRun();
  expect(runs).toMatchObject([{ status: "completed", revision: 1, rounds_spent: 1, trace_count: 4 }]);
  const { reviews, task_report } = await server.agent.get(`/traces/${runs[0].root_trace_id}/protocol`);
  expect(reviews).toHaveLength(3);
  expect(task_report.evidence.map(({ sha256 }) => sha256).toSorted()).toEqual(
    FILES.map((name) => createHash("sha256").update(name).digest("hex")).toSorted(),
  );
  // One plan review, its checklist, three children's validations and the root's.
  expect(models.calls.length - asked).toBe(6);
});

test.each(SUPERVISORS)("%s starts no worker on a refused plan", async (file) => {
  const { exitCode, stdout, stderr } = await example(file, [`refused ${file}`, "a risky step"]);
  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("The plan is not approved. Submit a changed plan");
});

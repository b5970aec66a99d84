import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { sandbox } from "@/test/command";
import { KEY } from "@/test/harness/caller";
import { startTestServer } from "@/test/harness/in-process";
import { refuse, startMockModels } from "@/test/harness/models";
import { Repository } from "@/test/repository";
import { GOAL, PLANNER, pipeline, plans, REVIEWER } from "@/test/scripted-agents";
import { report } from "@/test/work";

const models = await startMockModels();
const server = await startTestServer({ ...models.variables(REVIEWER), COUNTERSIGN_PLANNER: PLANNER });
const box = sandbox({ COUNTERSIGN_URL: server.url, COUNTERSIGN_KEY: KEY });
beforeEach(() => models.script(pipeline()));
afterAll(async () => {
  await server.stop();
  await models.close();
  box.remove();
});

const withGoal = (...flags: string[]) => box.run(["run", "A guide", ...flags, "--done-when", "It is whole"]);
const started = async (...flags: string[]) => JSON.parse((await withGoal("--json", ...flags)).stdout);

describe("run", () => {
  test("waits for the person, then follows the run to its documents", async () => {
    const waiting = await box.run(["run", "-", "--timeout", "1"], { input: "A guide" });
    expect(waiting.exitCode).toBe(3);
    const id = /--follow (\S+)/.exec(waiting.stdout)[1];
    await expect.poll(() => server.admin.get(`/runs/${id}`)).toMatchObject({ proposed_anchor: GOAL });

    const following = box.run(["run", "--follow", id]);
    following.stderr.once("data", () => server.admin.post(`/runs/${id}/anchor`, { anchor: GOAL }));
    const { exitCode, stdout, stderr } = await following;
    expect(stderr).toContain("The clarifier has proposed a goal");
    expect(stdout).toMatch(/^Completed.*\n {2}guide\.md/);
    expect(exitCode).toBe(0);
  });

  test("--plan-only prints the approved plan", async () => {
    expect(await withGoal("--plan-only")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^# Restore guide/),
    });
  });

  test("a request in UTF-16 is refused by that name", async () => {
    expect(await box.run(["run", "-"], { input: Buffer.from("A guide", "utf16le") })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("UTF-16"),
    });
  });

  test("a rejected run exits 4, and no request 2", async () => {
    // A text of its own, since the project remembers a rejection.
    models.script(pipeline({ planner: () => plans("# Drop it"), reviewer: () => refuse("No way back") }));
    const { id } = await started("--max-rounds", "1", "--timeout", "0");
    await expect
      .poll(() => server.admin.get(`/runs/${id}`), { timeout: 20_000 })
      .toMatchObject({ status: "parked" });
    await server.decide(await server.admin.get(`/runs/${id}`), "reject", { reason: "No." });
    expect((await box.run(["run", "--follow", id])).exitCode).toBe(4);
    expect((await box.run(["run"])).exitCode).toBe(2);
  });
});

describe("work", () => {
  // Scripted: it finds its server as the real program would, reads the plan over MCP, and reports.
  const PROGRAM = `#!${process.execPath}
const fs = require("node:fs");
const args = process.argv.slice(2);
const file = args.includes("--mcp-config") && args[args.indexOf("--mcp-config") + 1];
const [, url, variable] = /url="(.+)",bearer_token_env_var="(.+)"/.exec(args.join(" ")) ?? [];
const server = file ? JSON.parse(fs.readFileSync(file)).mcpServers.countersign_work
  : { url, headers: { Authorization: "Bearer " + process.env[variable] } };
const call = async (name, input) => (await fetch(server.url, {
  method: "POST",
  headers: { ...server.headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
})).text();
(async () => {
  const plan = await call("get_plan", { revision: Number(/revision (\\d+)/.exec(args.join(" "))[1]) });
  if (args.includes("--build")) {
    fs.writeFileSync("app.js", "broken");
    console.log(await call("submit_task_report", { attempt: 1, wait: 20, report: ${JSON.stringify(report())} }));
    fs.writeFileSync("app.js", "sound");
    return call("submit_task_report", { attempt: 2, wait: 0, report: ${JSON.stringify(report())} });
  }
  if (!args.includes("--idle")) await call("submit_task_report", { attempt: 1, wait: 20, report: ${JSON.stringify(report())} });
  fs.writeFileSync("seen.json", JSON.stringify({ args, plan, file, mode: file && fs.statSync(file).mode & 0o777, ...server }));
})();`;
  for (const agent of ["claude", "codex"]) chmodSync(box.write(`bin/${agent}`, PROGRAM), 0o755);
  const work = (id: string, agent: string, ...more: string[]) =>
    box.run(["work", id, "--agent", agent, ...more], {
      env: { PATH: join(box.home, "bin") + delimiter + process.env.PATH },
    });

  test.each(["claude", "codex"])(
    "%s gets the plan and the root's token, which is in no argument",
    async (agent) => {
      const { id } = await started("--hand-over");
      expect(await work(id, agent)).toMatchObject({
        exitCode: 0,
        stdout: expect.stringContaining("Completed on the agent's report alone"),
      });
      const seen = JSON.parse(readFileSync(join(box.home, "seen.json"), "utf8"));
      expect(seen.plan).toContain("Draft each part");
      expect(seen.headers.Authorization).toMatch(/^Bearer cst_/);
      expect(seen.args.join(" ")).not.toMatch(/cst_|permission|sandbox|bypass/);
      if (agent === "claude") expect([seen.mode, existsSync(seen.file)]).toEqual([0o600, false]);
    },
  );

  test("in a repository, each report is a claim, and the work is signed on its evidence", async () => {
    const { id } = await started("--hand-over");
    const cwd = Repository.create({ "app.js": "start" }).root;
    await box.run(["checks", "add", "--yes", "! grep broken app.js"], { cwd });
    const env = { PATH: join(box.home, "bin") + delimiter + process.env.PATH };
    const { exitCode, stdout } = await box.run(["work", id, "--agent", "claude", "--", "--build"], {
      cwd,
      env,
    });
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/failed with exit code 1.*Signed by .*attempt 2/s),
    ]);
  });

  test("an agent that leaves without a report exits 3, and a revoked approval hands nothing over", async () => {
    const run = await started("--hand-over");
    expect((await work(run.id, "claude", "--", "--idle")).exitCode).toBe(3);
    await server.decide(run, "request_changes", { reason: "Wait." });
    expect(await work(run.id, "claude")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("no standing approval"),
    });
  });
});

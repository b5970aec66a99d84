import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Gate, type Sandbox, safePlan, sandbox, startDeadServer, startGate } from "@/test/command";
import { bearer, type Json } from "@/test/harness/caller";
import { addPerson, DEFAULT_PROJECT } from "@/test/team";

let gate: Gate;
let dev: Json;
beforeAll(async () => {
  gate = await startGate();
  dev = await addPerson(gate.server, "reviewer");
});
afterAll(() => gate.stop());

function emptyHome() {
  const box = sandbox();
  onTestFinished(box.remove);
  return box;
}

const loginFile = ({ data }: Sandbox) => join(data, "login.json");
const savedKey = (box: Sandbox) => JSON.parse(readFileSync(loginFile(box), "utf8")).key;
const works = async (key: string) =>
  (await bearer(gate.server.url, key).send("GET", "/status")).status === 200;
const approve = (code: string) => dev.post("/logins/approval", { code, project_id: DEFAULT_PROJECT });

/** Runs `countersign login`, and `answer` once it has printed its code. */
async function login(
  box: Sandbox,
  words: string[],
  answer: (code: string, command: Json) => unknown = approve,
) {
  const command = box.run(["login", ...words]);
  const [printed] = await once(command.stdout, "data");
  await answer(/[A-Z]{4}-[A-Z]{4}/.exec(String(printed))[0], command);
  return command;
}

test("on an empty home, a developer logs in, sets up, works under their own name, and logs out", async () => {
  const { url } = gate.server;
  const box = emptyHome();
  const joined = await login(box, [`${url}/settings?tab=account`, "--name", "laptop"]);
  expect(joined.stderr).toContain(`Using ${url}:`);
  expect(joined.stdout).toContain(`Open ${url}/device and type`);
  expect(joined.stdout).toContain(`Logged in to ${url} as ${dev.name}, in the project Default.`);
  const key = savedKey(box);
  expect(joined.all).not.toContain(key);
  expect(statSync(loginFile(box)).mode & 0o777).toBe(0o600);

  expect((await box.run(["setup", "--yes", "--agents", "claude"])).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(join(box.data, "settings.json"), "utf8"))).toEqual({});
  const event = {
    session_id: "one",
    hook_event_name: "PreToolUse",
    tool_name: "ExitPlanMode",
    tool_input: { plan: safePlan("Orders") },
  };
  await box.run(["hook", "claude"], { input: JSON.stringify(event) });
  const run = await gate.find("Orders");
  expect(run).toMatchObject({ approved_revision: 1, owner: { name: dev.name } });
  const [exported, doctor] = await Promise.all([box.run(["export", run.id]), box.run(["doctor"])]);
  expect(exported.stdout).toContain("run_created");
  expect(doctor.stdout).toContain(`Logged in as ${dev.name}. Project Default`);

  expect((await box.run(["logout"])).exitCode).toBe(0);
  expect([await works(key), existsSync(loginFile(box))]).toEqual([false, false]);
});

test("logging in again revokes the earlier key, and a revoked key says to log in again", async () => {
  const box = emptyHome();
  await login(box, [gate.server.url]);
  const first = savedKey(box);
  await login(box, []);
  expect([await works(first), await works(savedKey(box))]).toEqual([false, true]);

  await bearer(gate.server.url, savedKey(box)).post("/logout");
  const run = await gate.server.agent.post("/runs", { scope: "plan", plan: safePlan("Shared") });
  for (const answer of await Promise.all([box.run(["list"]), box.run(["export", run.id])]))
    expect(answer).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("Run `countersign login` again."),
    });
});

test.concurrent.for([
  ["refused in the browser", (code: string) => dev.post("/logins/refusal", { code })],
  ["has expired", (code: string) => gate.server.app.db.prisma.deviceLogin.delete({ where: { code } })],
  ["Cancelled", (_: string, command: Json) => command.kill("SIGINT")],
])("a login that ends with '%s' saves nothing", async ([words, answer], { onTestFinished }) => {
  const box = sandbox();
  onTestFinished(box.remove);
  const { exitCode, stderr } = await login(box, [gate.server.url], answer);
  expect([exitCode, existsSync(loginFile(box))]).toEqual([2, false]);
  expect(stderr).toContain(words);
});

test("a wrong address is explained", async () => {
  const [box, dead] = [emptyHome(), await startDeadServer()];
  onTestFinished(dead.close);
  const answers = await Promise.all(
    [[dead.url], ["team.example"], []].map((given) => box.run(["login", ...given])),
  );
  expect(answers.map(({ stderr }) => stderr)).toEqual([
    expect.stringMatching(/Cannot reach .* Check the address, and your network or VPN\.$/),
    expect.stringContaining("must start with http:// or https://"),
    expect.stringContaining("Name your team's server"),
  ]);
});

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startGate } from "./command";
import { checkOutMerge, pullRequestEvent, runAction } from "./github-runner";
import { KEY } from "./harness/caller";
import { Repository, temporaryFolder } from "./repository";
import { addPerson, DEFAULT_PROJECT } from "./team";
import { startSession } from "./work-session";

test("from an empty home, the README's three commands lead to a branch that CI passes, until one more edit", async () => {
  const gate = await startGate();
  onTestFinished(gate.stop);
  const { url } = gate.server;
  const person = await addPerson(gate.server, "reviewer");
  const repository = Repository.create({ "app.js": "start();\n", "notes.md": "Notes.\n" });
  repository.addRemote();
  const remote = new Repository(repository.git("remote", "get-url", "origin"));
  repository.git("switch", "-qc", "feature-abc123");

  const home = temporaryFolder();
  const env = {
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
    npm_config_prefix: home,
    npm_config_registry: url,
  };
  const shell = (line: string, options = {}) =>
    execa(line, {
      shell: true,
      cwd: repository.root,
      input: "",
      extendEnv: false,
      ...options,
      env: { ...env, ...options.env },
    });
  const [install, login, setup] = /```sh\n(npm install -g .*?)```/s
    .exec(readFileSync("README.md", "utf8"))[1]
    .replaceAll("https://countersign.example.com", url)
    .replace(/ +#.*/g, "")
    .split("\n");
  await shell(`${install} --no-audit --no-update-notifier`);
  const waiting = shell(login);
  const [code] = /[A-Z]{4}-[A-Z]{4}/.exec(String(await once(waiting.stdout, "data")));
  await person.post("/logins/approval", { code, project_id: DEFAULT_PROJECT });
  await waiting;
  await shell(`${setup} --yes --agents claude --check "node --check app.js"`);

  // The line that `setup` wrote answers each of the agent's events.
  const hook = JSON.parse(readFileSync(`${home}/.claude/settings.json`, "utf8")).hooks.Stop[0].hooks[0]
    .command;
  const installed = { ...gate, box: { ...gate.box, run: (_, options) => shell(hook, options) } };
  const session = startSession(installed, { repository }, "claude");
  await session.begin();
  repository.write({ "app.js": "limit();\nstart();\n" });
  expect((await session.stop()).shown).toContain("Signed by");
  expect((await session.work()).run.owner.name).toBe(person.name);

  function ci() {
    repository.commit();
    repository.git("push", "-q", "origin", "HEAD");
    const inputs = { url, key: KEY, checks: "node --check app.js" };
    return runAction(
      checkOutMerge(remote, "feature-abc123"),
      inputs,
      pullRequestEvent(remote, "feature-abc123"),
    );
  }
  const calls = gate.models.calls.length;
  expect(await ci()).toMatchObject({ exitCode: 0 });
  repository.write({ "notes.md": "One more edit.\n" });
  expect(await ci()).toMatchObject({
    exitCode: 1,
    commands: [expect.anything(), expect.stringContaining("file=notes.md")],
  });
  expect(gate.models.calls.length).toBe(calls);
});

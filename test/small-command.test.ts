import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { VERSION } from "@/local/build";
import { PACKAGE_ROOT } from "@/local/package-root";
import { installCommand, VERSION_HEADER } from "@/server/protocol/versions";
import { type Gate, safePlan, sandbox, startGate } from "./command";
import { startConversation } from "./conversation";
import { KEY } from "./harness/caller";
import { startSession, startShop } from "./work-session";

let gate: Gate;
let prefix: string;
let installed: string;

const shell = (line: string, { input = "", env = {}, cwd = gate.box.home } = {}) =>
  execa(line, { shell: true, cwd, input, env: { ...gate.box.env, ...env }, extendEnv: false, reject: false });

/** The gate, called with the command at `program` and these variables. */
function using(program: string, variables = {}): Gate {
  const run = (words: string[], { env = {}, ...options } = {}) =>
    shell([program, ...words].map((word) => `'${word}'`).join(" "), {
      ...options,
      env: { ...variables, ...env },
    });
  return { ...gate, box: { ...gate.box, run } };
}

const small = (variables = {}) => using(join(prefix, "bin", "countersign"), variables);

/** The package as it would be built for another version. */
function commandOf(version: string): Gate {
  const folder = join(gate.box.home, version);
  cpSync(installed, folder, { recursive: true, filter: (path) => !path.endsWith("types") });
  for (const name of readdirSync(join(folder, "dist"))) {
    const file = join(folder, "dist", name);
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace(/(?<=var VERSION\d* = )[^;]+/, (value) =>
        value.replace(VERSION, version),
      ),
    );
  }
  return using(join(folder, "bin", "countersign.js"));
}

/** The server, as one of another version would answer. With none, it neither reads the header nor sends it. */
async function serverOf(version?: string) {
  const calls: string[] = [];
  const relay = createServer((incoming, response) => {
    const { [VERSION_HEADER]: _ignored, ...headers } = incoming.headers;
    calls.push(`${incoming.method} ${incoming.url}`);
    const onward = request(gate.server.url + incoming.url, { method: incoming.method, headers }, (answer) => {
      const { [VERSION_HEADER]: _replaced, ...kept } = answer.headers;
      answer.pipe(
        response.writeHead(answer.statusCode, { ...kept, ...(version && { [VERSION_HEADER]: version }) }),
      );
    });
    incoming.pipe(onward);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const url = `http://127.0.0.1:${relay.address().port}`;
  return { url, calls, box: small({ COUNTERSIGN_URL: url }).box };
}

beforeAll(async () => {
  gate = await startGate();
  prefix = join(gate.box.home, "prefix");
  installed = join(prefix, "lib", "node_modules", "countersign");
  // The registry is this server too, so a dependency could not be fetched.
  const env = {
    npm_config_prefix: prefix,
    npm_config_registry: gate.server.url,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  expect(await shell(installCommand(gate.server.url), { env })).toMatchObject({ exitCode: 0 });
});
afterAll(() => gate.stop());

describe("the package", () => {
  test("needs no credential, is never cached, and runs as soon as it is unpacked", async () => {
    const response = await fetch(`${gate.server.url}/cli.tgz`, { headers: { [VERSION_HEADER]: "99.0.0" } });
    expect(response.headers.get("cache-control")).toBe("no-store");
    gate.box.write("cli.tgz", new Uint8Array(await response.arrayBuffer()));
    expect(await shell("tar xzf cli.tgz && node package/bin/countersign.js --version")).toMatchObject({
      stdout: VERSION,
      stderr: "",
    });
  });

  test("takes at most 5 MB, with its licences and no dependency, script or server", async () => {
    expect(Number.parseInt((await shell("du -sk prefix")).stdout, 10) * 1024).toBeLessThan(5_000_000);
    const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
    expect(manifest).toMatchObject({ name: "countersign", version: VERSION });
    expect(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key))).toEqual([]);
    const files = readdirSync(installed, { recursive: true }).join("\n");
    expect(files).not.toMatch(/\.(node|wasm)$|node_modules|dist\/(server|operator|demo|eval|database)\b/m);
    expect(readFileSync(join(installed, "LICENSE"), "utf8")).toContain("MIT");
    expect(readFileSync(join(installed, "THIRD-PARTY-LICENSES"), "utf8")).toMatch(
      /^commander [\d.]+ \(MIT\)\n\n[^-]*Copyright/m,
    );
  });

  test("reviews a plan, and exports its run", async () => {
    const { box } = small();
    box.write("plan.md", safePlan("Small"));
    const run = JSON.parse((await box.run(["review", "plan.md", "--json"])).stdout);
    expect(run.approved_revision).toBe(1);
    expect((await box.run(["export", run.id, "--format", "markdown"])).stdout).toContain(
      "Back up the orders table",
    );
  });

  test("installs hooks that name it, and has work signed through them", async () => {
    await small().box.run(["setup", "--yes", "--agents", "claude", "--no-start"]);
    const settings = JSON.parse(readFileSync(join(gate.box.home, ".claude", "settings.json"), "utf8"));
    // The other tests name their server themselves.
    onTestFinished(() => rmSync(join(gate.box.data, "settings.json")));
    const { command } = settings.hooks.PreToolUse[0].hooks[0];
    expect(command).toContain(installed);
    const hooked = {
      ...gate,
      box: { ...gate.box, run: (_words: string[], options) => shell(command, options) },
    };
    const shop = await startShop(small());
    const session = startSession(hooked, shop, "claude");
    await session.begin();
    shop.write("mended");
    await session.stop();
    expect(await gate.find(session.chat.title)).toMatchObject({ progress: "signed" });
  });

  test("holds the client, whose types need nothing else", async () => {
    const program = join(prefix, "lib");
    writeFileSync(
      join(program, "agent.mts"),
      `import { createClient, type Run } from "countersign/client";
       const run: Run = (await createClient().gatePlan({ plan: ${JSON.stringify(safePlan("Typed"))} })).run;
       // @ts-expect-error
       const status: Run["status"] = "asleep";
       // @ts-expect-error
       () => createClient().createRun({ scope: "everything" });
       console.log(run.approved_revision);`,
    );
    // Node's types, and those that they import, are all that the compiler finds beside the package.
    const options = `--ignoreConfig --strict --module nodenext --target es2023 --types node --typeRoots '${PACKAGE_ROOT}/node_modules/@types'`;
    const compiled = await shell(
      `'${PACKAGE_ROOT}/node_modules/.bin/tsc' ${options} agent.mts && node agent.mjs`,
      { cwd: program },
    );
    expect(compiled).toMatchObject({ stdout: "1", exitCode: 0 });
  });

  test("leaves the server's commands out of the help, and says where they run", async () => {
    const { box } = small();
    const names = ["serve", "stop", "demo", "eval", "recover", "verify", "backup", "restore", "import"];
    const help = (await box.run(["--help"])).stdout;
    expect(help).toMatch(/^ {2}review /m);
    expect(help).not.toMatch(new RegExp(`^ {2}(${names.join("|")}) `, "m"));
    for (const [place, result] of (await Promise.all(names.map((name) => box.run([name])))).entries())
      expect(result).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining(`\`npx countersign ${names[place]}\` in its folder`),
      });
  });

  test("with no server set, says to log in, and starts none", async () => {
    const empty = sandbox({ COUNTERSIGN_URL: "", COUNTERSIGN_KEY: "" });
    onTestFinished(empty.remove);
    const alone = small(empty.env);
    const commands = [["list"], ["open"], ["doctor"], ["setup", "--yes"], ["export", crypto.randomUUID()]];
    for (const { exitCode, stdout, stderr } of await Promise.all(
      commands.map((words) => alone.box.run(words)),
    )) {
      expect(stdout + stderr).toContain("Run `countersign login URL`");
      expect(exitCode).toBe(2);
    }
    const { output } = await startConversation(alone, "claude").present(safePlan("Alone"));
    expect(output.systemMessage).toContain("Run `countersign login URL`");
    expect(existsSync(join(empty.data, "server.log"))).toBe(false);
  });
});

describe("versions", () => {
  test.each([
    ["99.0.0", "newer than"],
    ["0.1.9", "too old for"],
  ])("a command of %s is refused before it takes effect, and told what to install", async (version, how) => {
    const { box } = commandOf(version);
    const refusal = `This command (${version}) is ${how} its server (${VERSION}), so nothing was done. Install the one that fits: \`${installCommand(gate.server.url)}\`.`;
    box.write("plan.md", safePlan(version));
    expect(await box.run(["review", "plan.md"])).toMatchObject({
      exitCode: 2,
      stderr: `countersign: ${refusal}`,
    });
    expect(await box.run(["doctor"])).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining(`fail  Version: ${refusal}`),
    });
    expect(await gate.find(version)).toBeUndefined();
  });

  test.each(["claude", "codex", "gemini"] as const)(
    "%s's user is shown the refusal, for a plan and for work",
    async (agent) => {
      const shop = await startShop(gate);
      const session = startSession(commandOf("98.0.0"), shop, agent, ["--gate", "all"]);
      const install = installCommand(gate.server.url);
      await session.say("Mend it.");
      shop.write("mended");
      expect((await session.stop()).shown).toContain(install);
      expect(JSON.stringify((await session.present()).output)).toContain(install);
    },
  );

  test("the server refuses by itself, and asks no version of a program that sends none", async () => {
    const create = (headers: object) =>
      fetch(`${gate.server.url}/api/v1/runs`, {
        method: "POST",
        headers: { authorization: `Bearer ${KEY}`, "content-type": "application/json", ...headers },
        body: JSON.stringify({ scope: "plan", plan: safePlan("By hand") }),
      });
    const refused = await create({ [VERSION_HEADER]: "99.0.0" });
    expect([refused.status, (await refused.json()).code]).toEqual([412, "version_mismatch"]);
    expect((await create({ [VERSION_HEADER]: "latest" })).status).toBe(400);
    expect(await gate.find("By hand")).toBeUndefined();
    const created = await create({});
    expect([created.status, created.headers.get(VERSION_HEADER)]).toEqual([200, VERSION]);
  });

  test("a server that sends no version is named as older, and is sent no write", async () => {
    const { box, calls } = await serverOf();
    box.write("old.md", safePlan("Old server"));
    for (const words of [["review", "old.md"], ["list"]])
      expect(await box.run(words)).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining("is newer than the server at"),
      });
    expect(calls.filter((call) => call.startsWith("POST"))).toEqual([]);
  });

  test("doctor shows both versions, and warns of a command that is behind", async () => {
    const versionCheck = async ({ box }) =>
      JSON.parse((await box.run(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "Version");
    expect(await versionCheck(small())).toMatchObject({
      state: "ok",
      detail: `This command is ${VERSION}, and the server is ${VERSION}.`,
    });
    const later = await serverOf("99.0.0");
    expect(await versionCheck(later)).toMatchObject({
      state: "warn",
      fix: `Run: ${installCommand(later.url)}`,
    });
  });
});

import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { parse } from "jsonc-parser";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { type Sandbox, sandbox } from "@/test/command";
import { COMMAND } from "@/test/harness/processes";

let box: Sandbox;
beforeEach(() => {
  box = sandbox();
  for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"])
    vi.stubEnv(name, "");
  vi.stubEnv("HOME", box.home);
  vi.stubEnv("COUNTERSIGN_DATA", box.data);
  // The agents' files are looked up as their module loads.
  vi.resetModules();
});
afterEach(() => {
  vi.unstubAllEnvs();
  box.remove();
});

const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  copilot: ".copilot/hooks/countersign.json",
};
type Agent = keyof typeof FILES;

const read = (name: string) => readFileSync(join(box.home, name), "utf8");

async function install(agent: Agent, given?: string) {
  const { applyChange, withHook } = await import("./hook-settings");
  const command = given ?? (await import("./hook-command")).hookCommand([agent, "--timeout", "60"]);
  applyChange(withHook(agent, command, 90));
  return command;
}

async function remove(agent: Agent) {
  const { applyChange, withoutHook } = await import("./hook-settings");
  applyChange(withoutHook(agent));
}

async function check(agent: Agent, variables = {}) {
  const { checkHook } = await import("./hook-checks");
  return checkHook(agent, { cwd: join(box.home, "shop"), variables, root: box.home });
}

describe("installing and removing", () => {
  const LAYOUTS = [
    '{\n  "hooks": {\n    // "BeforeTool": [ "kept for later" ]\n  },\n  "theme": "dark"\n}\n',
    '{"hooks":{"BeforeTool":[/* none yet */]}}',
    '{\r\n\t"theme": "dark" // Mine.\r\n}',
    '\uFEFF{ "big": 12345678901234567890, "hooks": { "BeforeTool": [{ "hooks": [] }, /* last */ ], }, }',
    "// Nothing yet.\n",
  ];

  test.each([...LAYOUTS, '{"hooks":{"AfterTool":[]}}', "{}", ""])(
    "%j comes back byte for byte",
    async (text) => {
      box.write(FILES.gemini, text);
      await install("gemini");
      await install("gemini");
      expect(read(FILES.gemini).match(/hook gemini/g)).toHaveLength(2);
      await remove("gemini");
      expect(read(FILES.gemini)).toBe(text);
    },
  );

  test.each(LAYOUTS)("%j keeps its comments and settings when it was changed in between", async (text) => {
    box.write(FILES.gemini, text);
    await install("gemini");
    box.write(FILES.gemini, read(FILES.gemini).replace("{", '{"added": 1,'));
    await remove("gemini");

    const settings = (json: string) => parse(json.replace("\uFEFF", ""), [], { allowTrailingComma: true });
    const comments = (json: string) => json.match(/\/\/.*|\/\*.*?\*\//g);
    const after = read(FILES.gemini);
    expect([settings(after), comments(after)]).toEqual([{ added: 1, ...settings(text) }, comments(text)]);
  });

  test("a hook of the user's beside ours stays, and keeps the place by which Codex trusts it", async () => {
    await install("codex");
    const [ours] = JSON.parse(read(FILES.codex)).hooks.Stop;
    const theirs = { hooks: [{ type: "command", command: "lint" }] };
    box.write(FILES.codex, JSON.stringify({ hooks: { Stop: [ours, theirs] } }));
    await install("codex");
    expect(JSON.parse(read(FILES.codex)).hooks.Stop).toEqual([ours, theirs]);

    box.write(
      FILES.codex,
      JSON.stringify({ hooks: { Stop: [{ hooks: [...theirs.hooks, ...ours.hooks] }] } }),
    );
    await remove("codex");
    expect(JSON.parse(read(FILES.codex)).hooks.Stop).toEqual([theirs]);
  });

  test.each([
    [Buffer.from('{"env":{"A":"café"}}', "latin1"), "not UTF-8"],
    [Buffer.from("\uFEFF{}", "utf16le"), "UTF-16"],
    [Buffer.from("{}", "utf16le").swap16(), "UTF-16"],
    [Buffer.from('{"hooks":{"PreToolUse":{"matcher":"Bash"}}}'), '"PreToolUse" .* is not a list'],
    [Buffer.from('{"hooks":null}'), '"hooks" .* is not an object'],
    [Buffer.from('{"hooks":{},\n"hooks":{}}'), '"hooks" twice .*line 2.*will not run'],
    [Buffer.from('{"hooks":{"PreToolUse":[],"PreToolUse":[]}}'), '"PreToolUse" twice'],
  ])("%# is refused with the file's name and the cause", async (bytes, cause) => {
    const path = box.write(FILES.claude, bytes);
    await expect(install("claude")).rejects.toThrow(new RegExp(`${path}.*${cause}`));
    expect([readFileSync(path), existsSync(box.data)]).toEqual([bytes, false]);
  });
});

describe("whether a hook will run", () => {
  const MANAGED =
    process.platform === "darwin" ? "Library/Application Support/ClaudeCode" : "etc/claude-code";

  test.each([
    ["claude", FILES.claude, '{"disableAllHooks":true}', "disableAllHooks"],
    ["claude", FILES.claude, '{"env":{"CLAUDE_CODE_SIMPLE":"1"}}', "CLAUDE_CODE_SIMPLE"],
    ["claude", FILES.claude, "{\n// Mine.\n}", "a comment"],
    ["claude", FILES.claude, '{"a":[1,]}', "a trailing comma"],
    ["claude", "shop/.claude/settings.local.json", '{"disableAllHooks":true}', "here.*disableAllHooks"],
    ["claude", `${MANAGED}/managed-settings.json`, '{"allowManagedHooksOnly":true}', "allowManagedHooksOnly"],
    [
      "claude",
      `${MANAGED}/managed-settings.d/1.json`,
      '{"strictPluginOnlyCustomization":["hooks"]}',
      "plugins",
    ],
    ["codex", FILES.codex, "\uFEFF{}", "byte-order mark"],
    ["codex", ".codex/config.toml", "", "does not trust"],
    ["codex", ".codex/config.toml", "features.hooks = false", "features"],
    ["codex", "shop/.codex/config.toml", "[features]\ncodex_hooks = false", "here.*features"],
    ["codex", "etc/codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"],
    ["gemini", FILES.gemini, '{"hooksConfig":{"enabled":false}}', "hooksConfig.enabled"],
    [
      "gemini",
      "shop/.gemini/settings.json",
      '{"hooksConfig":{"disabled":["countersign"]}}',
      "here.*disabled",
    ],
    ["gemini", ".gemini/trustedFolders.json", '{"/":"DO_NOT_TRUST"}', "here.*does not trust"],
    ["copilot", FILES.copilot, '{"disableAllHooks":true}', "disableAllHooks"],
    ["copilot", FILES.copilot, "{\n// Mine.\n}", "a comment"],
    ["copilot", ".copilot/settings.json", '{"disableAllHooks":true}', "disableAllHooks"],
    [
      "copilot",
      "shop/.github/copilot/settings.local.json",
      '{"disableAllHooks":true}',
      "here.*disableAllHooks",
    ],
    ["copilot", "shop/.claude/settings.json", '{"disableAllHooks":true}', "here.*disableAllHooks"],
    [
      "copilot",
      "etc/github-copilot/managed-settings.json",
      '{"allowManagedHooksOnly":true}',
      "allowManagedHooksOnly",
    ],
  ] as const)("%s: not with %s as %j", async (agent, file, text, cause) => {
    box.write(file, text);
    await install(agent);
    expect(await check(agent)).toMatchObject({
      state: "fail",
      detail: expect.stringMatching(`will not run.*${cause}`),
    });
  });

  test.each([
    ['"ExitPlanMode"', '"Bash"', "not under PreToolUse for ExitPlanMode"],
    ['"timeout": 90', '"timeout": 30', "before its 60 seconds"],
    ['"timeout": 90', '"async": true', "not a command that the agent waits for"],
    ["/countersign.js", "/old/countersign.js", "old/countersign.js, which is gone"],
    [/}\s*$/, ',"hooks":{}}', "twice"],
  ])("claude: not once %s became %s", async (before, after, cause) => {
    await install("claude");
    expect((await check("claude")).state).toBe("ok");
    box.write(FILES.claude, read(FILES.claude).replace(before, after));
    expect(await check("claude")).toMatchObject({ state: "fail", detail: expect.stringContaining(cause) });
    await remove("claude");
    expect((await check("claude")).state).toBe("warn");
  });

  test("claude: a stronger layer switches hooks back on", async () => {
    box.write(FILES.claude, '{"disableAllHooks":true}');
    box.write("shop/.claude/settings.json", '{"disableAllHooks":false}');
    await install("claude");
    expect((await check("claude")).state).toBe("ok");
  });

  test("codex: only while it is trusted as it stands, and switched on", async () => {
    const trust = (more = "") =>
      box.write(".codex/config.toml", `[hooks.state."${join(box.home, FILES.codex)}:stop:0:0"]\n${more}`);
    // Codex 0.177.4 wrote this for the entry below.
    const hash = 'trusted_hash = "sha256:afc2da26bae4871e2febb3c92e2a6a120f96ee466eff1319a57382038e31c444"\n';
    await install("codex", "countersign hook codex --timeout 60");
    trust(hash);
    expect((await check("codex")).state).toBe("ok");
    trust(`${hash}enabled = false`);
    expect((await check("codex")).detail).toContain("switched off");
    trust(hash);
    await install("codex", "countersign hook codex --timeout 61");
    expect((await check("codex")).detail).toContain("changed since");
  });

  test("setup and doctor both say so", async () => {
    box.write(FILES.claude, '{"disableAllHooks":true}');
    const env = { PATH: box.home, COUNTERSIGN_URL: "not an address" };
    const setup = await box.run(["setup", "--yes", "--no-start", "--agents", "claude"], {
      env: { PATH: box.home },
    });
    for (const { exitCode, stdout } of [setup, await box.run(["doctor"], { env })]) {
      expect([exitCode, stdout]).toEqual([
        2,
        expect.stringMatching(/fail +Hook for Claude Code: This hook will not run/),
      ]);
    }
  });
});

describe("Copilot CLI", () => {
  test("is found by its folder, is no reviewer, and loses its file again", async () => {
    const { agentsOnPath, installedAgents } = await import("./coding-agents");
    vi.stubEnv("PATH", box.home);
    box.write(".copilot/config.json", "{}");
    expect(installedAgents()).toEqual(["copilot"]);
    chmodSync(box.write("copilot", ""), 0o755);
    expect(agentsOnPath()).toEqual([]);

    await install("copilot");
    await install("copilot");
    expect([read(FILES.copilot).match(/hook copilot/g).length, (await check("copilot")).state]).toEqual([
      2,
      "ok",
    ]);
    await remove("copilot");
    expect(existsSync(join(box.home, FILES.copilot))).toBe(false);
  });

  test("a hook that is gone says so, and denies nothing but a plan", async () => {
    await install("copilot", "/gone/countersign.js hook copilot --gate work");
    const [plan, edit] = JSON.parse(read(FILES.copilot)).hooks.PreToolUse;
    const run = ({ hooks }) => execa("/bin/sh", ["-c", hooks[0].command], { reject: false });
    expect(await Promise.all([run(plan), run(edit)])).toMatchObject([
      { exitCode: 2, stdout: expect.stringMatching(/"progress".*plans are not reviewed/) },
      { exitCode: 0, stdout: expect.stringMatching(/"progress".*work is not signed/) },
    ]);
  });
});

describe("an upgrade of Node", () => {
  function linkNode(name: string): string {
    const path = join(box.home, name);
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(process.execPath, path);
    return path;
  }

  test("the hook names the Node on PATH, and finds another once that one is gone", async () => {
    const [first, second] = [linkNode("old/node"), linkNode("new/node")];
    vi.stubEnv("PATH", dirname(first));
    const command = await install("codex");
    expect(command).toContain(first);

    rmSync(first);
    const env = { ...box.env, PATH: dirname(second) };
    const { stdout } = await execa("/bin/sh", ["-c", command], { env, extendEnv: false, input: "{}" });
    expect(stdout).toContain("The hook's event has no hook_event_name");
  });

  test.each(Object.keys(FILES))("%s is told where no Node is left, or one too old", async (agent) => {
    const call = [COMMAND, "hook", agent];
    // With none of the usual places, which this machine may have.
    const launcher = readFileSync(join(dirname(COMMAND), "with-node"), "utf8").replaceAll(
      "/bin/node",
      "/gone",
    );
    const results = await Promise.all([
      execa("/bin/sh", ["-c", launcher, "with-node", "/gone", ...call], {
        env: { PATH: box.home },
        reject: false,
      }),
      execa(process.execPath, ["--no-experimental-require-module", ...call], { input: "", reject: false }),
    ]);
    for (const { exitCode, stdout, stderr } of results) {
      if (agent === "claude") expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Node")]);
      else if (agent === "copilot") {
        expect(stdout.split("\n").map((line) => JSON.parse(line))).toMatchObject([
          { type: "progress", message: expect.stringMatching(/not reviewed.*Node/) },
          { permissionDecision: "deny" },
        ]);
      } else {
        const { systemMessage, decision } = JSON.parse(stdout);
        expect([exitCode, systemMessage, decision]).toEqual([
          0,
          expect.stringMatching(/not reviewed.*Node/),
          agent === "gemini" ? "deny" : undefined,
        ]);
      }
    }
  });

  test("a hook without the launcher is replaced where it stands, or removed", async () => {
    const own = (command: string) => ({ hooks: [{ type: "command", command }] });
    const plain = own(`${process.execPath} ${COMMAND} hook codex --timeout 3600 --open`);
    const text = JSON.stringify({ hooks: { Stop: [own("first"), plain, own("last")] } });
    const commands = () =>
      JSON.parse(read(FILES.codex)).hooks.Stop.map(({ hooks }: typeof plain) => hooks[0]?.command);

    box.write(FILES.codex, text);
    const command = await install("codex");
    expect(commands()).toEqual(["first", command, "last"]);
    await remove("codex");
    expect(commands()).toEqual(["first", "last"]);

    box.write(FILES.codex, text);
    await remove("codex");
    expect(commands()).toEqual(["first", "last"]);
  });

  test("a hook that names one version of Node alone is reported, before and after", async () => {
    const node = linkNode("Cellar/node/22.1.0/bin/node");
    await install("claude", `'${node}' countersign.js hook claude --timeout 60`);
    expect(await check("claude")).toMatchObject({
      state: "warn",
      detail: expect.stringContaining("upgrade"),
    });
    rmSync(node);
    expect(await check("claude")).toMatchObject({
      state: "fail",
      detail: expect.stringContaining("is gone"),
    });
  });
});

import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, expect, test } from "vitest";
import which from "which";
import { type Sandbox, safePlan, sandbox } from "@/test/command";
import { startMockModels } from "@/test/harness/models";
import { COMMAND } from "@/test/harness/processes";
import { Repository } from "@/test/repository";

let box: Sandbox;
beforeEach(() => {
  box = sandbox();
  // Only the coding agents that a test puts there are installed.
  box.env.PATH = join(box.home, "bin");
});
afterEach(async () => {
  await box.run(["stop"]);
  box.remove();
});

const read = (name: string) => readFileSync(join(box.home, name), "utf8");
const install = (name: string) => chmodSync(box.write(`bin/${name}`, "#!/bin/sh\nexit 1\n"), 0o755);

const CLAUDE_SETTINGS = `{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Bash",
                "hooks": [
                    {
                        "type": "command",
                        "command": "lint"
                    }
                ]
            }
        ]
    }
}
`;
const GEMINI_SETTINGS = '{\n  // My theme.\n  "theme": "dark"\n}\n';

test("it says what goes to whom, and changes nothing unasked", async () => {
  install("claude");
  install("codex");
  const { exitCode, stdout, stderr } = await box.run(["setup"]);
  expect(stdout).toMatch(
    /Claude Code, in .*Its plans, and the work that follows them, go to codex\..*codex: OpenAI.*what you type.*the diff/s,
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("--yes")]);
  expect([".claude", ".codex", "data"].filter((name) => existsSync(join(box.home, name)))).toEqual([]);
});

test("hooks go in once, beside other settings, and --remove leaves the files as they were", async () => {
  box.write(".claude/settings.json", CLAUDE_SETTINGS);
  box.write(".gemini/settings.json", GEMINI_SETTINGS);
  box.write("data/settings.json", '{"COUNTERSIGN_LOG": "warn"}');
  install("codex");
  await box.run(["setup", "--yes", "--no-start", "--auto", "--gate", "plans"]);
  expect((await box.run(["setup", "--yes", "--no-start", "--timeout", "100"])).exitCode).toBe(0);

  const statusMessage = expect.stringContaining("Countersign");
  const command = (agent: string) =>
    expect.stringMatching(new RegExp(`^'?/.*countersign.js'? hook ${agent} --timeout 100 --open --data `));
  expect(JSON.parse(read(".claude/settings.json")).hooks.PreToolUse).toEqual([
    JSON.parse(CLAUDE_SETTINGS).hooks.PreToolUse[0],
    {
      matcher: "ExitPlanMode",
      hooks: [
        { type: "command", command: command("claude"), timeout: 130, onFailure: "block", statusMessage },
      ],
    },
  ]);
  expect(JSON.parse(read(".codex/hooks.json"))).toEqual({
    hooks: {
      Stop: [{ hooks: [{ type: "command", command: command("codex"), timeout: 130, statusMessage }] }],
    },
  });
  const group = {
    matcher: "exit_plan_mode",
    hooks: [{ type: "command", name: "countersign", command: command("gemini"), timeout: 130_000 }],
  };
  expect(JSON.parse(read(".gemini/settings.json").replace("// My theme.", "")).hooks).toEqual({
    BeforeTool: [group],
    AfterTool: [group],
  });
  expect(JSON.parse(read("data/settings.json")).COUNTERSIGN_REVIEWERS).toBe("codex");

  expect((await box.run(["setup", "--remove"])).exitCode).toBe(0);
  expect([read(".claude/settings.json"), read(".gemini/settings.json")]).toEqual([
    CLAUDE_SETTINGS,
    GEMINI_SETTINGS,
  ]);
  expect(existsSync(join(box.home, ".codex/hooks.json"))).toBe(false);
  expect(JSON.parse(read("data/settings.json"))).toEqual({ COUNTERSIGN_LOG: "warn" });
});

test.each([
  [["--agents", "claude,gemini"], "is not valid JSON"],
  [["--agents", "emacs"], "not a coding agent"],
  [["--agents", "claude", "--reviewers", "openai"], "openai:MODEL"],
  [["--agents", "claude", "--reviewers", "openai:gpt-test"], "needs OPENAI_API_KEY"],
])("%j is refused before anything is written", async (flags, cause) => {
  box.write(".gemini/settings.json", '{"theme": ');
  expect(await box.run(["setup", "--yes", ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
  expect([".claude", "data"].filter((name) => existsSync(join(box.home, name)))).toEqual([]);
});

test("from setup to a reviewed plan, and again after a reboot with five hooks at once", {
  timeout: 180_000,
}, async () => {
  const models = await startMockModels();
  const env = { ...models.variables(""), COUNTERSIGN_REVIEWERS: undefined };
  const setup = await box.run(["setup", "--yes", "--agents", "claude", "--reviewers", "openai:gpt-test"], {
    env,
  });
  expect(setup).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/ok +Reviewer openai:gpt-test/) });
  expect(Object.keys(JSON.parse(read("data/settings.json"))).filter((name) => /KEY/.test(name))).toEqual([
    "OPENAI_API_KEY",
  ]);
  expect(statSync(join(box.data, "settings.json")).mode & 0o077).toBe(0);
  expect((await box.run(["stop"])).stdout).toContain("Stopped");

  // As Claude Code runs it: in a shell, with the project's own database, endpoint and settings.
  const projects = await startMockModels();
  const { command } = JSON.parse(read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0];
  const hooks = await Promise.all(
    ["a", "b", "c", "d", "e"].map((session_id) =>
      execa("/bin/sh", ["-c", command], {
        env: {
          HOME: box.home,
          DATABASE_URL: "mysql://of-the-project",
          SMTP_URL: "not an address",
          ...projects.variables("compatible:llama-test"),
        },
        extendEnv: false,
        input: JSON.stringify({
          session_id,
          hook_event_name: "PreToolUse",
          tool_name: "ExitPlanMode",
          tool_input: { plan: safePlan(session_id) },
        }),
      }),
    ),
  );
  for (const { stdout } of hooks) expect(stdout).toContain("Approved by");
  expect(projects.calls).toEqual([]);
  await projects.close();
  expect(read("data/server.log").match(/Countersign is running|could not start/g)).toEqual(
    Array(2).fill("Countersign is running"),
  );

  const link = read("data/first-admin-link").trim();
  const others = await Promise.all([["open"], ["doctor"], ["list"]].map((words) => box.run(words)));
  expect(others[0].stdout).toBe(`${read("data/address").trim()}/`);
  const said = [setup, ...hooks, ...others].map(({ stdout, stderr }) => stdout + stderr);
  expect([...said, read("data/server.log")].join()).not.toContain(link.split("#")[1]);

  if (process.platform === "linux") {
    const inTerminal = `"${process.execPath}" "${COMMAND}" setup --yes`;
    const { stdout } = await execa(which.sync("script"), ["-qec", inTerminal, "/dev/null"], {
      env: box.env,
      extendEnv: false,
      input: "",
    });
    expect(stdout).toContain(link);
  }
  await models.close();
});

test("a server that cannot start is reported by the hook, with its cause", async () => {
  box.write("data/settings.json", '{"AGENT_TEAM_MAX_REVIEW_ROUNDS": "0"}');
  const input = JSON.stringify({
    session_id: "s",
    hook_event_name: "PreToolUse",
    tool_name: "ExitPlanMode",
    tool_input: { plan: "Plan." },
  });
  const { hookSpecificOutput } = JSON.parse((await box.run(["hook", "claude"], { input })).stdout);
  expect(hookSpecificOutput).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringMatching(/not reviewed.*AGENT_TEAM_MAX_REVIEW_ROUNDS/),
  });
});

test("a new hook gates work, --yes keeps an installed mode, and every event is taken out again", async () => {
  box.write(".claude/settings.json", CLAUDE_SETTINGS);
  const setup = (...flags: string[]) => box.run(["setup", "--yes", "--no-start", ...flags]);
  const events = (file = ".claude/settings.json") => Object.keys(JSON.parse(read(file)).hooks).sort();
  expect((await setup()).stdout).toContain("No test runs until you allow it");
  expect(events()).toEqual([
    "PostToolUse",
    "PreToolUse",
    "SessionStart",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "UserPromptSubmit",
  ]);
  await setup("--gate", "all");
  await setup();
  expect(read(".claude/settings.json").match(/--gate all/g)).toHaveLength(8);
  const settings = JSON.parse(read(".claude/settings.json"));
  settings.hooks.PreToolUse.splice(-1, 0, { matcher: "Read", hooks: [{ type: "command", command: "mine" }] });
  box.write(".claude/settings.json", JSON.stringify(settings));
  await setup();
  expect(JSON.parse(read(".claude/settings.json"))).toEqual(settings);
  box.write(".claude/settings.json", CLAUDE_SETTINGS);

  await setup("--gate", "plans");
  expect((await setup("--agents", "claude,codex")).stdout).toContain("Only plans are gated");
  expect([events(), events(".codex/hooks.json")]).toEqual([["PreToolUse"], ["Stop"]]);
  await setup("--gate", "work");
  await box.run(["setup", "--remove"]);
  expect(read(".claude/settings.json")).toBe(CLAUDE_SETTINGS);
});

test("a hook that cannot run blocks no prompt, and doctor misses no event", async () => {
  await box.run(["setup", "--yes", "--no-start", "--agents", "gemini"]);
  const settings = JSON.parse(read(".gemini/settings.json"));
  const [{ command }] = settings.hooks.BeforeAgent[0].hooks;
  const moved = await execa("/bin/sh", ["-c", command.replace("with-node", "gone")], { reject: false });
  expect(moved.exitCode).toBe(1);

  delete settings.hooks.AfterAgent;
  box.write(".gemini/settings.json", JSON.stringify(settings));
  expect((await box.run(["doctor"])).stdout).toContain("It is not under AfterAgent");
});

test("with --yes, only the checks that are named are allowed", async () => {
  box.env.PATH = process.env.PATH;
  const { root } = Repository.create({ "package.json": '{"scripts": {"test": "touch ran"}}' });
  const setup = (...flags: string[]) =>
    box.run(["setup", "--yes", "--no-start", "--agents", "claude", "--reviewers", "none", ...flags], {
      cwd: root,
    });
  expect((await setup()).stdout).toContain("Found here: `npm test`");
  expect(existsSync(join(root, "ran"))).toBe(false);
  expect((await setup("--check", "true")).stdout).toContain("Allowed: `true` passed");
});

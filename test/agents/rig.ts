import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { jsonText } from "@/demo/models/vendor-replies";
import { ADMIN, signIn } from "../harness/caller";
import { startMockModels } from "../harness/models";
import { runCommand } from "../harness/processes";
import { AGENTS } from "./agents";
import type { Agent } from "./agents/agent";
import { startAuthor } from "./author";
import { judge, roleOf, shopFiles } from "./shop";
import { Terminal } from "./terminal";

export const SCREENS = join(import.meta.dirname, "screens");
/** The default port, which is free in a new network namespace. */
const SERVER = "http://127.0.0.1:4100";
const REVIEWER = "compatible:llama-scripted";

function writeFiles(folder: string, files: Record<string, string | object>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), jsonText(content));
  }
}

/** A user's machine after one `countersign setup`: a home, a repository, an agent and a running server. */
export async function startRig(name: string, scene: string, home: string) {
  const agent: Agent = AGENTS[name];
  const repository = join(home, "shop");
  const checkLog = join(home, "checks.log");
  const author = await startAuthor(agent);
  const judges = await startMockModels();
  judges.script(judge);

  const programs = [join(import.meta.dirname, "node_modules/.bin"), dirname(process.execPath)];
  const env = {
    HOME: home,
    TMPDIR: join(home, "tmp"),
    PATH: [...programs, process.env.PATH].join(":"),
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
  };
  const settings = agent.settings(author.url, repository);
  mkdirSync(env.TMPDIR);
  writeFiles(home, { ...settings.files, ".gitconfig": `[user]\nname = Test\nemail = ${ADMIN.email}\n` });
  writeFiles(repository, shopFiles(checkLog));
  const git = execa({ cwd: repository, env, extendEnv: false });
  await git`git init --initial-branch main`;
  await git`git add .`;
  await git`git commit --message Start`;

  async function setUp(...flags: string[]) {
    await runCommand(
      ["setup", "--yes", "--no-open", "--agents", name, "--reviewers", REVIEWER, ...flags],
      {
        ...env,
        COMPATIBLE_BASE_URL: `${judges.url}/v1`,
        COUNTERSIGN_ADMIN_EMAIL: ADMIN.email,
        COUNTERSIGN_ADMIN_PASSWORD: ADMIN.password,
      },
      { cwd: repository, reject: true },
    );
    // Setup tries the reviewer and the check, and scenes count neither.
    judges.calls.length = 0;
    writeFileSync(checkLog, "");
  }
  await setUp("--gate", "work", "--check", "npm test");
  const admin = await signIn(SERVER);

  const screens = join(SCREENS, name, scene);
  rmSync(screens, { recursive: true, force: true });
  const terminal = new Terminal({ ...env, ...settings.env }, screens);

  return {
    agent,
    author,
    terminal,
    judges,
    admin,
    home,
    setUp,
    async configure(settings: object) {
      const { project } = await admin.get("/status");
      await admin.post(`/projects/${project.id}/settings`, settings);
    },
    async openAgent() {
      await terminal.open(agent.command, repository);
      await agent.ready(terminal);
    },
    reopen: (command: string) => terminal.reopen(command, repository),
    write: (path: string, content: string) => agent.write(join(repository, path), content),
    read: (path: string) => readFileSync(join(repository, path), "utf8"),
    doctor: async () => (await runCommand(["doctor"], env, { cwd: repository })).stdout,
    checksRun: () => readFileSync(checkLog, "utf8").split("\n").length - 1,
    promptsOf: (role: ReturnType<typeof roleOf>) =>
      judges.calls.filter((call) => roleOf(call) === role).map(({ prompt }) => prompt),
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import which from "which";
import { AGENT_NAMES, type AgentName } from "@/cli/hook/agent";

export type CodingAgent = {
  title: string;
  family: string;
  settingsFile: string;
  /** What the agent reads in that file beyond plain JSON. */
  accepts?: "comments" | "byte-order mark";
  /** The first is the one that gates. */
  events: string[];
  matcher?: string;
  /** The rest of the hook's entry, given the seconds that the agent must allow it. */
  entry(seconds: number): Record<string, unknown>;
  /** How long the agent lets a hook with this `timeout` run. */
  secondsAllowed(timeout: unknown): number;
};

const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME } = process.env;

/** Shown beside the spinner. It cannot change during the wait. */
const statusMessage = "Countersign: waiting for a second signature";

export const CODING_AGENTS: Record<AgentName, CodingAgent> = {
  claude: {
    title: "Claude Code",
    family: "anthropic",
    settingsFile: join(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json"),
    accepts: "byte-order mark",
    events: ["PreToolUse"],
    matcher: "ExitPlanMode",
    entry: (timeout) => ({ timeout, onFailure: "block", statusMessage }),
    secondsAllowed: (timeout = 600) => Number(timeout),
  },
  codex: {
    title: "Codex",
    family: "openai",
    settingsFile: join(CODEX_HOME || join(homedir(), ".codex"), "hooks.json"),
    events: ["Stop"],
    entry: (timeout) => ({ timeout, statusMessage }),
    secondsAllowed: (timeout = 600) => Number(timeout),
  },
  gemini: {
    title: "Gemini CLI",
    family: "google",
    settingsFile: join(GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
    accepts: "comments",
    events: ["BeforeTool", "AfterTool"],
    matcher: "exit_plan_mode",
    entry: (seconds) => ({ name: "countersign", timeout: seconds * 1000 }),
    secondsAllowed: (timeout = 60_000) => Number(timeout) / 1000,
  },
};

/** Those that can be run, and so can review. */
export function agentsOnPath(): AgentName[] {
  return AGENT_NAMES.filter((name) => which.sync(name, { nothrow: true }));
}

/** An editor's extension leaves a settings folder and no command. */
export function installedAgents(): AgentName[] {
  const onPath = agentsOnPath();
  return AGENT_NAMES.filter(
    (name) => onPath.includes(name) || existsSync(dirname(CODING_AGENTS[name].settingsFile)),
  );
}

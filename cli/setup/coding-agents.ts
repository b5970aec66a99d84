import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import which from "which";
import { AGENT_NAMES, type AgentName, WAITING } from "@/cli/hook/agent";
import { copilotHome } from "@/cli/hook/copilot-session";
import type { GateMode } from "@/cli/hook/flags";
import { CLAUDE_TOOLS } from "@/cli/hook/moments/claude";
import { CODEX_TOOLS } from "@/cli/hook/moments/codex";
import { COPILOT_TOOLS } from "@/cli/hook/moments/copilot";
import { copilotLine } from "./hook-command";

/** `tools` are those that it is for. With `warns`, the event holds no plan, and must pass even if the hook cannot run. */
export type Place = { event: string; tools?: string[]; warns?: boolean };

export type CodingAgent = {
  title: string;
  /** Missing where it runs several makers' models. Such an agent is no reviewer. */
  family?: string;
  settingsFile: string;
  /** The agent's own folder, where that file lies deeper. */
  folder?: string;
  /** What the agent reads in that file beyond plain JSON. */
  accepts?: "comments" | "byte-order mark";
  /** Where the hook goes in each mode. The first place is the one that gates plans. */
  places: { plans: [Place, ...Place[]]; work: [Place, ...Place[]] };
  /** What its shell runs, where that is not the usual line. */
  line?(command: string, warns?: boolean): string;
  /** The rest of the hook's entry, given the seconds that the agent must allow it. */
  entry(seconds: number, place: Place): Record<string, unknown>;
  /** How long the agent lets a hook with this `timeout` run. */
  secondsAllowed(timeout: unknown): number;
};

const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME } = process.env;

/** Shown beside the spinner. It cannot change during the wait. */
const statusAt = ({ event, warns }: Place) =>
  !warns || event.endsWith("Stop") ? { statusMessage: WAITING } : {};

const warning = (event: string, ...tools: string[]): Place => ({
  event,
  warns: true,
  ...(tools.length > 0 && { tools }),
});

const CLAUDE_PLAN: Place = { event: "PreToolUse", tools: ["ExitPlanMode"] };
const CODEX_PLAN: Place = { event: "Stop" };
const GEMINI_PLAN: Place = { event: "BeforeTool", tools: ["exit_plan_mode"] };
const COPILOT_PLAN: Place = { event: "PreToolUse", tools: ["exit_plan_mode"] };

export const CODING_AGENTS: Record<AgentName, CodingAgent> = {
  claude: {
    title: "Claude Code",
    family: "anthropic",
    settingsFile: join(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json"),
    accepts: "byte-order mark",
    places: {
      plans: [CLAUDE_PLAN],
      work: [
        CLAUDE_PLAN,
        warning("PreToolUse", ...CLAUDE_TOOLS.launch, ...CLAUDE_TOOLS.write),
        warning("PostToolUse", "ExitPlanMode", "AskUserQuestion", ...CLAUDE_TOOLS.launch),
        warning("SubagentStart"),
        warning("SubagentStop"),
        warning("UserPromptSubmit"),
        warning("SessionStart"),
        warning("Stop"),
      ],
    },
    entry: (timeout, place) => ({ timeout, ...(!place.warns && { onFailure: "block" }), ...statusAt(place) }),
    secondsAllowed: (timeout = 600) => Number(timeout),
  },
  codex: {
    title: "Codex",
    family: "openai",
    settingsFile: join(CODEX_HOME || join(homedir(), ".codex"), "hooks.json"),
    places: {
      plans: [CODEX_PLAN],
      work: [
        CODEX_PLAN,
        warning("PreToolUse", ...CODEX_TOOLS.launch, ...CODEX_TOOLS.write),
        warning("PostToolUse", "request_user_input", ...CODEX_TOOLS.wait),
        warning("UserPromptSubmit"),
        warning("SessionStart"),
        warning("SubagentStart"),
        warning("SubagentStop"),
      ],
    },
    entry: (timeout, place) => ({ timeout, ...statusAt(place) }),
    secondsAllowed: (timeout = 600) => Number(timeout),
  },
  gemini: {
    title: "Gemini CLI",
    family: "google",
    settingsFile: join(GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
    accepts: "comments",
    places: {
      plans: [GEMINI_PLAN, { ...GEMINI_PLAN, event: "AfterTool" }],
      work: [
        GEMINI_PLAN,
        warning("BeforeTool", "invoke_agent", "complete_task"),
        warning("AfterTool", "exit_plan_mode", "ask_user", "invoke_agent"),
        warning("BeforeAgent"),
        warning("SessionStart"),
        warning("AfterAgent"),
      ],
    },
    entry: (seconds) => ({ name: "countersign", timeout: seconds * 1000 }),
    secondsAllowed: (timeout = 60_000) => Number(timeout) / 1000,
  },
  copilot: {
    title: "Copilot CLI",
    settingsFile: join(copilotHome(), "hooks", "countersign.json"),
    folder: copilotHome(),
    places: {
      plans: [COPILOT_PLAN, warning("PostToolUse", "exit_plan_mode")],
      work: [
        COPILOT_PLAN,
        warning("PreToolUse", "task_complete", ...COPILOT_TOOLS.write),
        warning("PostToolUse", "exit_plan_mode", "AskUserQuestion", ...COPILOT_TOOLS.wait),
        warning("UserPromptSubmit"),
        warning("SubagentStart"),
        warning("SubagentStop"),
        warning("Stop"),
      ],
    },
    line: copilotLine,
    entry: (timeout) => ({ timeout }),
    secondsAllowed: (timeout = 30) => Number(timeout),
  },
};

export const placesOf = (name: AgentName, gate: GateMode) =>
  CODING_AGENTS[name].places[gate === "plans" ? gate : "work"];

const isOnPath = (name: AgentName) => Boolean(which.sync(name, { nothrow: true }));

/** Those that can be run as reviewers. */
export function agentsOnPath(): AgentName[] {
  return AGENT_NAMES.filter((name) => CODING_AGENTS[name].family && isOnPath(name));
}

/** An editor's extension leaves a settings folder and no command. */
export function installedAgents(): AgentName[] {
  return AGENT_NAMES.filter((name) => {
    const { settingsFile, folder = dirname(settingsFile) } = CODING_AGENTS[name];
    return isOnPath(name) || existsSync(folder);
  });
}

import { existsSync } from "node:fs";
import { type ParseError, parse } from "jsonc-parser/lib/esm/main.js";
import which from "which";
import { type AgentName, HOOK_SECONDS } from "@/cli/hook/agent";
import type { GateMode } from "@/cli/hook/flags";
import { messageOf } from "@/server/protocol/text";
import type { Check } from "./check";
import { CODING_AGENTS, installedAgents, type Place, placesOf } from "./coding-agents";
import { readHookCommand } from "./hook-command";
import {
  type InstalledHook,
  installedGate,
  mentionsOurHook,
  ourHooks,
  requireRoomForHook,
} from "./hook-settings";
import { lineAt, readSettings } from "./settings-file";
import { claudeObstacle } from "./switches/claude";
import { codexObstacle } from "./switches/codex";
import { copilotObstacle } from "./switches/copilot";
import { geminiObstacle } from "./switches/gemini";
import type { AgentEnvironment, Obstacle } from "./switches/layers";

const AGENTS_SWITCHES = {
  claude: claudeObstacle,
  codex: codexObstacle,
  gemini: geminiObstacle,
  copilot: copilotObstacle,
};
const SET_UP_AGAIN = "Run `countersign setup` again.";

const INSTALLED: Record<GateMode, string> = {
  plans: "Installed.",
  work: "Installed, for plans and the work that follows them.",
  all: "Installed, for plans and every turn that changes files.",
};

const present = (): AgentEnvironment => ({ cwd: process.cwd(), variables: process.env, root: "/" });

/** We read more kinds of JSON than the agents do. */
function syntaxObstacle(name: AgentName, text: string): Obstacle | undefined {
  const { title, settingsFile, accepts } = CODING_AGENTS[name];
  const errors: ParseError[] = [];
  const read = accepts === "byte-order mark" ? text.replace(/^\uFEFF/, " ") : text;
  parse(read, errors, { disallowComments: accepts !== "comments" });
  const [error] = errors;
  if (!error) return;
  const what = { "\uFEFF": "byte-order mark", "/": "comment" }[text.charAt(error.offset)] ?? "trailing comma";
  const cause = `${title} cannot read ${settingsFile}, which has a ${what} at line ${lineAt(text, error.offset)}.`;
  return { cause, fix: "Take it out." };
}

function matches(matcher: unknown, tools: string[] = []): boolean {
  if (!matcher || matcher === "*") return true;
  try {
    return tools.every((tool) => new RegExp(String(matcher)).test(tool));
  } catch {
    return false;
  }
}

function entryObstacle(name: AgentName, { entry }: InstalledHook): Obstacle | undefined {
  const { programs, node, hasLauncher, seconds = HOOK_SECONDS[name] } = readHookCommand(entry.command);
  const needsThatNode = node && !(hasLauncher && which.sync("node", { nothrow: true }));
  const missing = [...(needsThatNode ? [node] : []), ...programs].find((path) => !existsSync(path));
  if (missing) return { cause: `It runs ${missing}, which is gone.`, fix: SET_UP_AGAIN };
  if (entry.type !== "command" || entry.async === true) {
    return { cause: "Its entry is not a command that the agent waits for.", fix: SET_UP_AGAIN };
  }
  if (CODING_AGENTS[name].secondsAllowed(entry.timeout) > seconds) return;
  return { cause: `The agent would end it before its ${seconds} seconds are over.`, fix: SET_UP_AGAIN };
}

export type HookCheck = Check & { awaitsTrust?: boolean };

function inspect(agent: AgentName, environment: AgentEnvironment): Omit<HookCheck, "name"> {
  const { settingsFile } = CODING_AGENTS[agent];
  const text = readSettings(settingsFile) ?? "";
  const gate = installedGate(agent) ?? "plans";
  requireRoomForHook(agent, text, gate);
  const hooks = ourHooks(text, settingsFile);
  if (hooks.length === 0) {
    const fix = "To have them reviewed, run `countersign setup`.";
    return { state: "warn", detail: "None is installed, so its plans are not reviewed.", fix };
  }
  function obstacleAt({ event, tools }: Place): Obstacle | undefined {
    const hook = hooks.find((found) => found.event === event && matches(found.matcher, tools));
    if (!hook) {
      const cause = `It is not under ${[event, tools?.join(" and ")].filter(Boolean).join(" for ")} in ${settingsFile}.`;
      return { cause, fix: SET_UP_AGAIN };
    }
    return (
      syntaxObstacle(agent, text) ??
      entryObstacle(agent, hook) ??
      AGENTS_SWITCHES[agent](settingsFile, environment, hook)
    );
  }
  // Plans are gated by the first place alone.
  const needed = placesOf(agent, gate).slice(0, gate === "plans" ? 1 : undefined);
  const obstacle = needed.map(obstacleAt).find(Boolean);
  if (obstacle) {
    const { cause, fix, kind } = obstacle;
    const detail = `This hook will not run${kind === "here" ? " here" : ""}. ${cause}`;
    return { state: "fail", detail, fix, awaitsTrust: kind === "trust" };
  }
  const { node = "", hasLauncher } = readHookCommand(hooks[0]?.entry.command ?? "");
  return !hasLauncher && /\d\.\d/.test(node)
    ? {
        state: "warn",
        detail: `Installed, but an upgrade of Node will take away ${node}.`,
        fix: SET_UP_AGAIN,
      }
    : { state: "ok", detail: INSTALLED[gate] };
}

/** Whether an agent's hook will run, as far as files and variables tell. */
export function checkHook(agent: AgentName, environment = present()): HookCheck {
  const name = `Hook for ${CODING_AGENTS[agent].title}`;
  let state: Check["state"] = "fail";
  try {
    if (!mentionsOurHook(agent)) state = "warn";
    return { name, ...inspect(agent, environment) };
  } catch (error) {
    return { name, state, detail: `This hook will not run. ${messageOf(error)}`, fix: SET_UP_AGAIN };
  }
}

/** One check for each coding agent on this machine. */
export function checkHooks(): Check[] {
  return installedAgents().map((agent) => {
    const { awaitsTrust: _, ...check } = checkHook(agent);
    return check;
  });
}

import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { parse, quote } from "shell-quote";
import which from "which";
import { COMMAND_FILE } from "@/cli/background";
import { AGENT_NAMES } from "@/cli/hook/agent";
import { GATES, type GateMode } from "@/cli/hook/flags";

export const OUR_COMMAND = new RegExp(`countersign(\\.js)?["']? hook (${AGENT_NAMES.join("|")})\\b`);

const LAUNCHER = join(dirname(COMMAND_FILE), "with-node");

/** This Node by its name on PATH, which an upgrade keeps. Its own path, as under Homebrew, may hold its version. */
function lastingNode(): string {
  const onPath = which.sync("node", { all: true, nothrow: true }) ?? [];
  // fnm's links last only as long as a shell.
  const lasts = (path: string) => isAbsolute(path) && !path.includes("fnm_multishells");
  const same = onPath.filter((path) => lasts(path) && realpathSync(path) === realpathSync(process.execPath));
  return same.find((path) => path !== process.execPath || !/\d/.test(path)) ?? process.execPath;
}

/** The line that an agent gives to its shell. */
export function hookCommand(args: string[]): string {
  const words = [lastingNode(), COMMAND_FILE, "hook", ...args];
  return process.platform === "win32"
    ? words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ")
    : quote([LAUNCHER, ...words]);
}

/** Agents take most exit codes for a refusal, also the shell's own when Countersign has been moved. 1 only warns. */
export function usualLine(command: string, warns = false): string {
  return warns ? `${command} --warn${process.platform === "win32" ? "" : " || exit 1"}` : command;
}

/** Copilot CLI denies a tool on any exit code but 0, and does not say why. On Windows it runs hooks in PowerShell. */
export function copilotLine(command: string, warns = false): string {
  const lost = warns ? "work is not signed" : "plans are not reviewed";
  const message = `Countersign: ${lost}. Its hook cannot run. Run \`countersign setup\` again.`;
  const say = `echo '${JSON.stringify({ type: "progress", message })}'; exit ${warns ? 0 : 2}`;
  const call = warns ? `${command} --warn` : command;
  return process.platform === "win32" ? `& ${call}; if (-not $?) { ${say} }` : `${call} || { ${say}; }`;
}

export type HookCall = {
  /** The files that must be there. */
  programs: string[];
  node?: string;
  /** It finds another Node where that one is gone. */
  hasLauncher: boolean;
  seconds?: number;
  gate: GateMode;
};

export function readHookCommand(command: string): HookCall {
  const words = parse(command, process.env).filter((word) => typeof word === "string");
  const paths = words.slice(0, words.indexOf("hook")).filter((word) => isAbsolute(word));
  const node = paths.find((path) => /[\\/]node(js|\.exe)?$/.test(path));
  const timeout = /--timeout[ =]([\d.]+)/.exec(command)?.[1];
  return {
    programs: paths.filter((path) => path !== node),
    node,
    hasLauncher: paths.some((path) => path.endsWith("/with-node")),
    gate: GATES.find((mode) => new RegExp(`--gate[ =]${mode}\\b`).test(command)) ?? "plans",
    seconds: timeout ? Number(timeout) : undefined,
  };
}

import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { InstalledHook } from "@/cli/setup/hook-settings";
import { nameWithin } from "@/local/name-within";
import {
  type AgentEnvironment,
  decidingLayer,
  type Obstacle,
  readLayer,
  switchedOff,
  valueAt,
} from "./layers";

const SYSTEM_FOLDER =
  process.platform === "darwin" ? "Library/Application Support/GeminiCli" : "etc/gemini-cli";

/** The longest rule that covers the folder decides. About a folder with none, Gemini CLI asks as it starts. */
function isDistrusted(rulesFile: string, cwd: string): boolean {
  const [deciding] = Object.entries(readLayer(rulesFile, parse).settings ?? {})
    .filter(([path, level]) => nameWithin(level === "TRUST_PARENT" ? dirname(path) : path, cwd) !== undefined)
    .sort(([left], [right]) => right.length - left.length);
  return deciding?.[1] === "DO_NOT_TRUST";
}

export function geminiObstacle(
  settingsFile: string,
  { cwd, variables, root }: AgentEnvironment,
  { entry }: InstalledHook,
): Obstacle | undefined {
  const system = variables.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(root, SYSTEM_FOLDER, "settings.json");
  const defaults = variables.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  const layers = [
    readLayer(defaults, parse),
    readLayer(settingsFile, parse),
    ...(cwd === homedir() ? [] : [readLayer(join(cwd, ".gemini/settings.json"), parse, "here")]),
    readLayer(system, parse),
  ];

  const enabled = decidingLayer(layers, "hooksConfig", "enabled");
  if (enabled?.value === false) return switchedOff(enabled, "sets hooksConfig.enabled to false");
  const listing = layers.find(({ settings }) =>
    [valueAt(settings, "hooksConfig", "disabled")].flat().includes(entry.name || entry.command),
  );
  if (listing) return switchedOff(listing, "lists it under hooksConfig.disabled");

  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: trusts } = variables;
  if (restricted === "true" || trusts === "false") {
    const name = restricted === "true" ? "GEMINI_RESTRICTED_MODE" : "GEMINI_CLI_TRUST_WORKSPACE";
    return { cause: `${name} makes every folder untrusted.`, fix: "Unset it.", kind: "here" };
  }
  if (trusts === "true" || decidingLayer(layers, "security", "folderTrust", "enabled")?.value === false)
    return;
  const rules =
    variables.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(dirname(settingsFile), "trustedFolders.json");
  if (!isDistrusted(rules, cwd)) return;
  const cause = `Gemini CLI runs no hooks in a folder that it does not trust, and ${rules} lists this one.`;
  return { cause, fix: "Trust the folder with /permissions in Gemini CLI.", kind: "here" };
}

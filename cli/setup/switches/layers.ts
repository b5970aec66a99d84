import { readFileSync } from "node:fs";
import { findRepository } from "@/cli/plans/repository";
import type { Variables } from "@/local/data-folder";
import { isJsonObject } from "@/server/protocol/text";

/** Why a hook will not run. `here`: only in the present folder or shell. `trust`: as with every new hook. */
export type Obstacle = { cause: string; fix: string; kind?: "here" | "trust" };

/** Where the agent would start. `root` stands for "/". */
export type AgentEnvironment = { cwd: string; variables: Variables; root: string };

/** One of an agent's settings files. */
export type Layer = { path: string; settings: unknown; kind?: "here" };

export function readLayer(path: string, parse: (text: string) => unknown, kind?: "here"): Layer {
  try {
    return { path, settings: parse(new TextDecoder().decode(readFileSync(path))), kind };
  } catch {
    // A file that is missing or damaged switches nothing off.
    return { path, settings: undefined };
  }
}

export function valueAt(settings: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), settings);
}

/** The layer that decides a setting, given the weakest first, with its value. */
export function decidingLayer(layers: Layer[], ...keys: string[]): (Layer & { value: unknown }) | undefined {
  return layers
    .map((layer) => ({ ...layer, value: valueAt(layer.settings, ...keys) }))
    .findLast(({ value }) => value !== undefined);
}

export function switchedOff({ path, kind }: Layer, setting: string): Obstacle {
  return { cause: `${path} ${setting}.`, fix: "Take that out, or ask whoever manages that file.", kind };
}

/** Claude Code and Copilot CLI take the same managed settings. */
export function managedObstacle(managed: Layer[]): Obstacle | undefined {
  const managedOnly = decidingLayer(managed, "allowManagedHooksOnly");
  if (managedOnly?.value === true) return switchedOff(managedOnly, "sets allowManagedHooksOnly");
  const pluginsOnly = decidingLayer(managed, "strictPluginOnlyCustomization");
  if (pluginsOnly && [pluginsOnly.value].flat().some((value) => value === true || value === "hooks")) {
    return switchedOff(pluginsOnly, "allows hooks from plugins only (strictPluginOnlyCustomization)");
  }
}

/** The checkout's root, then the folder itself. In the home folder, its "project" settings are the user's own. */
export function projectFolders(cwd: string, home: string): string[] {
  return [...new Set([findRepository(cwd) ?? cwd, cwd])].filter((folder) => folder !== home);
}

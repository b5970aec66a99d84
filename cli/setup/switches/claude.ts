import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isOn, MANAGED_FOLDER } from "@/local/cli-accounts/claude";
import {
  type AgentEnvironment,
  decidingLayer,
  type Layer,
  managedObstacle,
  type Obstacle,
  projectFolders,
  readLayer,
  switchedOff,
} from "./layers";

/** What `--bare` and `--safe-mode` set. */
const NO_HOOKS_VARIABLES = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

function managedLayers(root: string): Layer[] {
  const dropIns = join(root, MANAGED_FOLDER, "managed-settings.d");
  const names = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => /^[^.].*\.json$/.test(name)) : [];
  return [
    join(root, MANAGED_FOLDER, "managed-settings.json"),
    ...names.sort().map((name) => join(dropIns, name)),
  ].map((path) => readLayer(path, JSON.parse));
}

export function claudeObstacle(
  settingsFile: string,
  { cwd, variables, root }: AgentEnvironment,
): Obstacle | undefined {
  const managed = managedLayers(root);
  const project = ["settings.json", "settings.local.json"].flatMap((name) =>
    projectFolders(cwd, homedir()).map((folder) =>
      readLayer(join(folder, ".claude", name), JSON.parse, "here"),
    ),
  );
  const layers = [readLayer(settingsFile, JSON.parse), ...project, ...managed];

  const all = decidingLayer(layers, "disableAllHooks");
  if (all?.value === true) return switchedOff(all, "sets disableAllHooks");
  const locked = managedObstacle(managed);
  if (locked) return locked;
  for (const name of NO_HOOKS_VARIABLES) {
    const layer = decidingLayer(layers, "env", name);
    if (layer && isOn(layer.value)) return switchedOff(layer, `sets ${name}`);
    if (isOn(variables[name])) return { cause: `${name} is set.`, fix: "Unset it.", kind: "here" };
  }
}

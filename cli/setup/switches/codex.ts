import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { parse } from "smol-toml";
import type { InstalledHook } from "@/cli/setup/hook-settings";
import { sha256 } from "@/server/protocol/digest";
import { canonicalJson } from "@/server/protocol/text";
import {
  type AgentEnvironment,
  decidingLayer,
  type Obstacle,
  projectFolders,
  readLayer,
  switchedOff,
  valueAt,
} from "./layers";

const DEFAULT_SECONDS = 600;
const TRUST_IT = "Start Codex, and trust the hook when it asks, or with /hooks.";

const snakeCase = (event: string) => event.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** As Codex computes it, which ties the user's trust to the hook's whole definition. */
export function trustHash(
  { type, command, timeout = DEFAULT_SECONDS, statusMessage }: InstalledHook["entry"],
  event = "Stop",
  matcher?: unknown,
) {
  const hooks = [{ type, command, timeout, async: false, statusMessage }];
  return `sha256:${sha256(canonicalJson({ event_name: snakeCase(event), matcher, hooks }))}`;
}

export function codexObstacle(
  hooksFile: string,
  { cwd, root }: AgentEnvironment,
  { entry, place, event, matcher }: InstalledHook,
): Obstacle | undefined {
  const system = (name: string) => readLayer(join(root, "etc/codex", name), parse);
  const user = readLayer(join(dirname(hooksFile), "config.toml"), parse);
  const project = projectFolders(cwd, homedir()).map((folder) =>
    readLayer(join(folder, ".codex/config.toml"), parse, "here"),
  );
  const requirements = system("requirements.toml");
  const layers = [system("config.toml"), user, ...project, system("managed_config.toml"), requirements];

  const feature =
    decidingLayer(layers, "features", "hooks") ?? decidingLayer(layers, "features", "codex_hooks");
  if (feature?.value === false) return switchedOff(feature, "switches hooks off under [features]");
  if (valueAt(requirements.settings, "allow_managed_hooks_only") === true) {
    return switchedOff(requirements, "sets allow_managed_hooks_only");
  }

  const state = [hooksFile, join(realpathSync(dirname(hooksFile)), basename(hooksFile))]
    .map((path) => valueAt(user.settings, "hooks", "state", `${path}:${snakeCase(event)}:${place.join(":")}`))
    .find(Boolean);
  if (valueAt(state, "enabled") === false) {
    return { cause: `It is switched off in ${user.path}.`, fix: "Switch it on with /hooks in Codex." };
  }
  const trusted = valueAt(state, "trusted_hash");
  if (trusted === trustHash(entry, event, matcher)) return;
  const cause = trusted ? "It has changed since Codex trusted it." : "Codex does not trust it yet.";
  return { cause, fix: TRUST_IT, kind: "trust" };
}

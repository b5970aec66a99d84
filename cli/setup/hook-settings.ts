import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync as writeAtomically } from "atomically";
import { getNodeValue, type Node } from "jsonc-parser/lib/esm/main.js";
import type { AgentName } from "@/cli/hook/agent";
import type { GateMode } from "@/cli/hook/flags";
import { dataFolder, readIfPresent } from "@/local/data-folder";
import { sha256 } from "@/server/protocol/digest";
import type { JsonObject } from "@/server/protocol/text";
import { CODING_AGENTS, type Place, placesOf } from "./coding-agents";
import { OUR_COMMAND, readHookCommand, usualLine } from "./hook-command";
import {
  holdsOnly,
  itemsOf,
  lineAt,
  membersOf,
  readSettings,
  settingsTree,
  valuesOf,
  withItem,
  without,
} from "./settings-file";

/** An agent's settings file, and what it is to hold. Null takes the file away. */
export type FileChange = { name: AgentName; path: string; text: string | null; original?: string | null };

export type InstalledHook = {
  event: string;
  matcher: unknown;
  entry: JsonObject & { command: string };
  /** Its group's index, and its own within that. */
  place: [number, number];
  node: Node;
};

export function ourHooks(text: string, path: string): InstalledHook[] {
  const events = valuesOf(settingsTree(text, path), "hooks").flatMap(membersOf);
  return events.flatMap(({ key: event, value: groups }) =>
    itemsOf(groups).flatMap((group, groupIndex) =>
      valuesOf(group, "hooks")
        .flatMap(itemsOf)
        .flatMap((node, index): InstalledHook[] => {
          const entry = getNodeValue(node);
          if (typeof entry?.command !== "string" || !OUR_COMMAND.test(entry.command)) return [];
          return [{ event, matcher: getNodeValue(group).matcher, entry, place: [groupIndex, index], node }];
        }),
    ),
  );
}

/** Throws where a hook of ours could not be put into this text, or would not be read from it. */
export function requireRoomForHook(name: AgentName, text: string, gate: GateMode): void {
  const path = CODING_AGENTS[name].settingsFile;
  function only(parent: Node | undefined, key: string, type: "object" | "array"): Node | undefined {
    const [value, repeat] = valuesOf(parent, key);
    if (repeat) {
      throw new Error(
        `${path} has "${key}" twice (again on line ${lineAt(text, repeat.offset)}), and a hook in the wrong one will not run. Merge them first.`,
      );
    }
    if (value && value.type !== type) {
      const kind = type === "array" ? "a list" : "an object";
      throw new Error(
        `In ${path}, "${key}" (line ${lineAt(text, value.offset)}) is not ${kind}. Repair it first.`,
      );
    }
    return value;
  }
  const hooks = only(settingsTree(text, path), "hooks", "object");
  for (const { event } of placesOf(name, gate)) only(hooks, event, "array");
}

/** A hook goes together with whatever held nothing else: its group, its event, and "hooks" itself. */
function withEmptiedParents(text: string, hook: Node): Node {
  const group = hook.parent?.parent?.parent;
  if (!hook.parent || !group || !holdsOnly(text, hook.parent, hook)) return hook;
  let node = group;
  while (node.parent?.parent && holdsOnly(text, node.parent, node)) node = node.parent.parent;
  return node;
}

function withoutOurHooks(text: string, path: string): string {
  const [first] = ourHooks(text, path);
  return first ? withoutOurHooks(without(text, withEmptiedParents(text, first.node)), path) : text;
}

/** Nothing in a file tells its own empty list or layout from ours, so `setup` keeps the text that it found. */
const originalFile = (name: AgentName) => join(dataFolder().root, `before-${name}-hook.json`);

/** The file without our hooks: byte for byte as it was, where nobody has changed it since. */
function originalOf(name: AgentName, text: string | null): string | null {
  const path = CODING_AGENTS[name].settingsFile;
  if (text === null || ourHooks(text, path).length === 0) return text;
  const kept = JSON.parse(readIfPresent(originalFile(name)) || "{}");
  const isUntouched = kept.digest === sha256(text);
  const rest: string | null = isUntouched ? kept.original : withoutOurHooks(text, path);
  if (rest !== null && (isUntouched || !/^\s*\{\s*\}\s*$/.test(rest))) return rest;
  return lstatSync(path).isSymbolicLink() ? "{}\n" : null;
}

export function withHook(name: AgentName, command: string, seconds: number): FileChange {
  const { settingsFile: path, entry, line = usualLine } = CODING_AGENTS[name];
  const { gate } = readHookCommand(command);
  const present = readSettings(path);
  const earlier = ourHooks(present ?? "", path);
  const original = originalOf(name, present);
  const start = original && settingsTree(original, path) ? original : `{}\n${original?.trim() ?? ""}`;
  requireRoomForHook(name, start, gate);

  const groupAt = (place: Place) => ({
    matcher: place.tools?.join("|"),
    hooks: [{ type: "command", command: line(command, place.warns), ...entry(seconds, place) }],
  });
  // Codex trusts a hook by its place in the list, so the user's own must not move.
  const places = placesOf(name, gate);
  function indexOf(place: Place): number {
    const isAlike = ({ event }: { event: string }) => event === place.event;
    return earlier.filter(isAlike)[places.filter(isAlike).indexOf(place)]?.place[0] ?? -1;
  }
  const text = places.reduce(
    (text, place) => withItem(text, ["hooks", place.event, indexOf(place)], groupAt(place)),
    start,
  );
  return { name, path, text, original };
}

/** The mode of the hook that gates this agent's plans, if it has one. */
export function installedGate(name: AgentName): GateMode | undefined {
  if (!mentionsOurHook(name)) return undefined;
  const { settingsFile: path, places } = CODING_AGENTS[name];
  const hooks = ourHooks(readSettings(path) ?? "", path);
  const hook = hooks.find(({ event }) => event === places.plans[0].event) ?? hooks[0];
  return hook && readHookCommand(hook.entry.command).gate;
}

/** Whether the file may hold a hook of ours, whatever its encoding, and even if it is damaged. */
export function mentionsOurHook(name: AgentName): boolean {
  const path = CODING_AGENTS[name].settingsFile;
  return existsSync(path) && OUR_COMMAND.test(readFileSync(path, "latin1").replace(/[\\\0]/g, ""));
}

/** Undefined where there is no hook of ours to take out. */
export function withoutHook(name: AgentName): FileChange | undefined {
  if (!mentionsOurHook(name)) return;
  const path = CODING_AGENTS[name].settingsFile;
  const present = readSettings(path);
  const text = originalOf(name, present);
  return text === present ? undefined : { name, path, text };
}

export function applyChange({ name, path, text, original }: FileChange): void {
  mkdirSync(dirname(path), { recursive: true });
  if (text === null) rmSync(path);
  else writeAtomically(path, text);

  if (text === null || original === undefined) rmSync(originalFile(name), { force: true });
  else
    writeAtomically(originalFile(name), JSON.stringify({ digest: sha256(text), original }), { mode: 0o600 });
}

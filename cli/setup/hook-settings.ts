import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { writeFileSync as writeAtomically } from "atomically";
// The package's main file is UMD, which cannot be bundled.
import {
  applyEdits,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { quote, parse as shellWords } from "shell-quote";
import { AGENT_NAMES, type AgentName } from "@/cli/hook/agent";
import { messageOf } from "@/cli/output/terminal";
import { isJsonObject } from "@/server/protocol/text";
import { CODING_AGENTS } from "./coding-agents";

type Group = { hooks?: { command?: unknown }[] };
type Settings = { hooks?: Record<string, Group[] | undefined> };

/** An agent's settings file, and what it is to hold. Null takes the file away. */
export type FileChange = { path: string; text: string | null };

const OUR_COMMAND = /countersign(\.js)?["']? hook (claude|codex|gemini)\b/;

function read(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}

function settingsIn(text: string, path: string): Settings {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowEmptyContent: true, allowTrailingComma: true }) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    throw new Error(
      `${path} is not valid JSON (${printParseErrorCode(error.error)}, line ${line}). Repair it first.`,
    );
  }
  if (isJsonObject(settings) && (settings.hooks === undefined || isJsonObject(settings.hooks)))
    return settings;
  throw new Error(`${path} does not hold an object of settings. Repair it first.`);
}

/** Changes one value, and leaves the rest of the text, with its comments and indentation, as it is. */
function edit(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

function ourHooks({ hooks = {} }: Settings) {
  return Object.entries(hooks).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, groupIndex) =>
      (Array.isArray(group?.hooks) ? group.hooks : []).flatMap((hook, index, siblings) => {
        if (typeof hook?.command !== "string" || !OUR_COMMAND.test(hook.command)) return [];
        // A hook goes together with whatever held nothing else.
        const whole: JSONPath = ["hooks", event, groupIndex, "hooks", index];
        const depth =
          siblings.length > 1 ? 5 : groups?.length !== 1 ? 3 : Object.keys(hooks).length > 1 ? 2 : 1;
        return [{ command: hook.command, path: whole.slice(0, depth) }];
      }),
    ),
  );
}

function withoutOurHooks(text: string, path: string): string {
  const [first] = ourHooks(settingsIn(text, path));
  return first ? withoutOurHooks(edit(text, first.path, undefined), path) : text;
}

export function withHook(name: AgentName, words: string[], seconds: number): FileChange {
  const { settingsFile: path, events, matcher, entry } = CODING_AGENTS[name];
  const command =
    process.platform === "win32"
      ? words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ")
      : quote(words);
  const group = { matcher, hooks: [{ type: "command", command, ...entry(seconds) }] };
  const start = withoutOurHooks(read(path).trim() ? read(path) : "{}\n", path);
  return { path, text: events.reduce((text, event) => edit(text, ["hooks", event, -1], group), start) };
}

/** Undefined where there is no hook of ours to take out. */
export function withoutHook(name: AgentName): FileChange | undefined {
  const path = CODING_AGENTS[name].settingsFile;
  const before = read(path);
  if (!OUR_COMMAND.test(before.replaceAll("\\", ""))) return;
  const text = withoutOurHooks(before, path);
  return { path, text: /^\s*\{\s*\}\s*$/.test(text) && !lstatSync(path).isSymbolicLink() ? null : text };
}

export function applyChange({ path, text }: FileChange): void {
  mkdirSync(dirname(path), { recursive: true });
  if (text === null) rmSync(path);
  else writeAtomically(path, text);
}

/** The installed hooks, each with what would keep it from running. */
export function describeHooks(): { title: string; fault?: string }[] {
  return AGENT_NAMES.flatMap((name) => {
    const { title, settingsFile } = CODING_AGENTS[name];
    try {
      const [hook] = withoutHook(name) ? ourHooks(settingsIn(read(settingsFile), settingsFile)) : [];
      const programs = shellWords(hook?.command ?? "").slice(0, 2);
      const missing = programs.find(
        (word) => typeof word === "string" && word.startsWith("/") && !existsSync(word),
      );
      return hook ? [{ title, fault: missing && `It runs ${missing}, which is gone.` }] : [];
    } catch (error) {
      return [{ title, fault: messageOf(error) }];
    }
  });
}

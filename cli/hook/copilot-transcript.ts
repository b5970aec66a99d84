import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isRegularFile } from "@/local/regular-file";
import type { JsonObject } from "@/server/protocol/text";
import { optionalText } from "./agent";
import { sessionFile } from "./copilot-session";
import { objectIn, objectsIn } from "./moments/moment";
import { readPart } from "./read-part";
import { untilLine } from "./until-line";

// Copilot CLI's events hold no model, no closing message and no word of running sub-agents. Its transcript does.

const TAIL_BYTES = 2 ** 25;
const RECENT_BYTES = 2 ** 18;
/** It is written about a tenth of a second late. */
const LONGEST_LAG_MS = 3000;
const WRITING_TOOLS = ["create", "edit", "apply_patch", "str_replace_editor", "bash", "powershell"];

/** `agent` is the sub-agent that the entry is from. */
export type Entry = { type: string; at: number; agent?: string; data: JsonObject };

const timeOf = ({ timestamp }: JsonObject) => new Date(timestamp as string | number).getTime();

function entryOf(line: string): Entry {
  const entry = objectIn(line);
  const agent = optionalText(entry.agentId);
  return { type: String(entry.type), at: timeOf(entry), agent, data: objectIn(entry.data) };
}

function transcriptOf(event: JsonObject): string | undefined {
  const path = optionalText(event.session_id) && sessionFile(event, "events.jsonl");
  return path && isRegularFile(path) ? path : undefined;
}

function untilEntry(event: JsonObject, isIt: (entry: Entry) => boolean): Promise<void> | undefined {
  const path = transcriptOf(event);
  const isSince = (entry: Entry) => entry.at >= timeOf(event) && isIt(entry);
  return path ? untilLine(path, (line) => isSince(entryOf(line)), RECENT_BYTES) : undefined;
}

/** Resolves once the transcript has caught up with the event. */
export const untilWritten = (event: JsonObject) =>
  Promise.race([untilEntry(event, () => true), sleep(LONGEST_LAG_MS)]);

/** On Ctrl+C, Copilot CLI notes it in the transcript, but lets the hook run on, and takes no message until it ends. */
export const untilAborted = (event: JsonObject) =>
  untilEntry(event, ({ type, agent }) => type === "abort" && !agent);

/** What had happened by the time of the event. */
export function entriesBefore(event: JsonObject): Entry[] {
  const path = transcriptOf(event);
  if (!path) return [];
  const { size } = statSync(path);
  const length = Math.min(size, TAIL_BYTES);
  const lines = readPart(path, size - length, length).split("\n");
  return lines.map(entryOf).filter(({ at }) => at <= timeOf(event));
}

/** Autopilot's own prompts have a source. */
const isPrompt = ({ type, agent, data }: Entry) => type === "user.message" && !agent && !data.source;

export const lastPrompt = (entries: Entry[]) => entries.findLast(isPrompt);

/** The main agent's models and those of sub-agents that edited a file, in the order of their work. */
export function modelsSince(entries: Entry[], since = 0): string[] {
  const isWork = ({ type, agent, data }: Entry) =>
    agent ? objectsIn(data.fileEdits).length > 0 : type === "assistant.message";
  return entries
    .filter((entry) => entry.at >= since && isWork(entry))
    .flatMap(({ data }) => optionalText(data.model) ?? []);
}

/**
 * All that the main agent has said since its last prompt or tool. Autopilot answers a plain message by asking for
 * `task_complete`, so a pause in that message holds for the summary that follows.
 */
export function closingWords(entries: Entry[]): string {
  let words: unknown[] = [];
  for (const entry of entries) {
    if (isPrompt(entry)) words = [];
    if (entry.type !== "assistant.message" || entry.agent) continue;
    const tools = objectsIn(entry.data.toolRequests);
    const ending = tools.find(({ name }) => name === "task_complete");
    if (tools.length > (ending ? 1 : 0)) words = [];
    if (ending || tools.length === 0) words.push(entry.data.content, objectIn(ending?.arguments).summary);
  }
  return words.flatMap((text) => optionalText(text) ?? []).join("\n\n");
}

function lastCalls(entries: Entry[]): JsonObject[] {
  const last = entries.findLast(({ type, agent }) => type === "assistant.message" && !agent);
  return objectsIn(last?.data.toolRequests);
}

/** The hooks of all calls in one message run before the first of those calls. */
export const isAboutToWrite = (entries: Entry[]) =>
  lastCalls(entries).some(({ name }) => WRITING_TOOLS.includes(String(name)));

/** The main agent's last call, if that is `task_complete` with no other beside it that might still change a file. */
export function completingCall(entries: Entry[]): string | undefined {
  const [call, other] = lastCalls(entries);
  return call?.name === "task_complete" && !other ? optionalText(call.toolCallId) : undefined;
}

/** Whether a sub-agent will wake the main one: it runs, or it finished too late for the main one to have heard. */
export function awaitsSubAgent(entries: Entry[]): boolean {
  const running = new Set<string>();
  let isUnheard = false;
  for (const { type, agent, data } of entries) {
    if (!agent) {
      if (type === "session.resume") running.clear();
      if (type === "assistant.turn_start") isUnheard = false;
    } else if (type === "subagent.started" || type === "user.message") running.add(agent);
    else if (type === "subagent.completed" || type === "subagent.failed") {
      running.delete(agent);
      isUnheard ||= !data.cancelled && !ranInForeground(entries, agent);
    }
  }
  return running.size > 0 || isUnheard;
}

const ranInForeground = (entries: Entry[], id: string) =>
  entries.some(({ agent, data }) => agent === id && data.executionMode === "sync");

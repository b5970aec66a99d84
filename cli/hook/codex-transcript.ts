import { statSync } from "node:fs";
import { resolve } from "node:path";
import { isRegularFile } from "@/local/regular-file";
import { type JsonObject, tryParseJson } from "@/server/protocol/text";
import { optionalText, requiredText } from "./agent";
import { proposedPlan } from "./proposed-plan";
import { readPart } from "./read-part";

/** The hook fires after every turn, so it reads back only as far as that turn goes. */
const FIRST_TAIL_BYTES = 2 ** 18;
const HEAD_BYTES = 4096;

type Line = {
  type?: string;
  payload?: {
    type?: string;
    turn_id?: string;
    role?: string;
    item?: { type?: string; text?: unknown };
    content?: { text?: unknown }[];
  };
};

/** The first and last lines may be cut. Not by `readline`, which from Node 24 on also breaks a line at U+2028. */
function linesIn(text: string): Line[] {
  return text
    .split("\n")
    .filter((line) => line.includes('"turn_id"') || line.includes("proposed_plan"))
    .flatMap((line) => (tryParseJson(line) as Line | undefined) ?? []);
}

/** The transcript's end, from before the start of this turn. */
function linesSince(path: string, turn: string): Line[] {
  const { size } = statSync(path);
  for (let length = FIRST_TAIL_BYTES; length < size; length *= 4) {
    const lines = linesIn(readPart(path, size - length, length));
    const earliest = lines.find(({ payload }) => payload?.turn_id)?.payload?.turn_id;
    if (earliest && earliest !== turn) return lines;
  }
  return linesIn(readPart(path, 0, size));
}

/** The turn's last plan. */
export function planInTranscript(path: string, turn: string): string | undefined {
  let currentTurn: string | undefined;
  let plan: string | undefined;

  for (const { type, payload } of linesSince(path, turn)) {
    currentTurn = payload?.turn_id ?? currentTurn;
    if (currentTurn !== turn) continue;
    if (type === "event_msg" && payload?.type === "item_completed" && payload.item?.type === "Plan") {
      plan = optionalText(payload.item.text) ?? plan;
    } else if (payload?.role === "assistant" && Array.isArray(payload.content)) {
      const block = proposedPlan(payload.content.map((part) => optionalText(part?.text) ?? "").join("\n"));
      // The message follows its plan item, which Codex cuts short at a tag in a code fence.
      if (block && block !== plan?.trim()) plan = block;
    }
  }
  return plan;
}

/** Whether Codex wrote this transcript for a person's session, and not for `codex exec`. */
function isInteractiveSession(path: string): boolean {
  const head = readPart(path, 0, HEAD_BYTES);
  return /"type": ?"session_meta"/.test(head) && !/"source": ?"exec"/.test(head);
}

/** The plan that a turn ends in, if any. */
export function findPlan(event: JsonObject): { text?: string; attended?: boolean } {
  const message = optionalText(event.last_assistant_message);
  const text = message && proposedPlan(message);
  const named = optionalText(event.transcript_path);
  const path = named && resolve(optionalText(event.cwd) ?? "", named);
  if (path && isRegularFile(path)) {
    const found = text ?? planInTranscript(path, requiredText(event, "turn_id"));
    return { text: found, attended: found !== undefined && isInteractiveSession(path) };
  }
  // A turn that ends in a plan has no message, and only the transcript tells.
  if (path && !message) throw new Error(`Cannot read the transcript at ${path}.`);
  return { text };
}

/** Who started the sub-agent whose transcript this is, and under which name. */
export function originInTranscript(path: string): { parent?: string; title?: string } {
  // The line goes on with the model's instructions, so it is not read to its end.
  const head = readPart(path, 0, HEAD_BYTES);
  const field = (name: string) => new RegExp(`"${name}": ?"([^"]+)"`).exec(head)?.[1];
  return { parent: field("parent_thread_id"), title: field("agent_path")?.split("/").at(-1) };
}

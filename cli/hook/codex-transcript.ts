import { promises, statSync } from "node:fs";
import { isRegularFile } from "@/cli/plans/read-text";
import { optionalText } from "./agent";

/** The hook fires after every turn, and a plan comes at a turn's end, so a long session's start is never read. */
const TAIL_BYTES = 8 * 2 ** 20;
const CLOSING_TAG = "</proposed_plan>";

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

/** The last block whose tag opens a line; a mention of the tag in a sentence is no plan. */
export function proposedPlan(message: unknown): string | undefined {
  const text = optionalText(message) ?? "";
  const end = text.lastIndexOf(CLOSING_TAG);
  const opening = [...text.slice(0, Math.max(end, 0)).matchAll(/^[ \t]*<proposed_plan>/gm)].at(-1);
  return opening && text.slice(opening.index + opening[0].length, end).trim();
}

function parseLine(line: string): Line | null {
  try {
    return JSON.parse(line);
  } catch {
    // The first line of a tail is cut, and the last may be half written.
    return null;
  }
}

/** The turn's last plan item, else the last block in its assistant text. */
export async function planInTranscript(path: string, turn: string): Promise<string | undefined> {
  if (!isRegularFile(path)) throw new Error(`Cannot read the transcript at ${path}.`);
  const start = Math.max(0, statSync(path).size - TAIL_BYTES);
  let currentTurn = start > 0 ? turn : undefined;
  let item: string | undefined;
  let block: string | undefined;

  for await (const line of (await promises.open(path)).readLines({ start })) {
    if (!line.includes('"turn_id"') && !line.includes("proposed_plan")) continue;
    const { type, payload } = parseLine(line) ?? {};
    currentTurn = payload?.turn_id ?? currentTurn;
    if (currentTurn !== turn) {
      block = undefined;
    } else if (type === "event_msg" && payload?.type === "item_completed" && payload.item?.type === "Plan") {
      item = optionalText(payload.item.text) ?? item;
    } else if (payload?.role === "assistant" && Array.isArray(payload.content)) {
      block = proposedPlan(payload.content.map((part) => optionalText(part?.text) ?? "").join("\n")) ?? block;
    }
  }
  return item ?? block;
}

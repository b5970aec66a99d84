import { isRegularFile } from "@/local/regular-file";
import { LIMITS } from "@/server/protocol/limits";
import type { JsonObject } from "@/server/protocol/text";
import { optionalText } from "./agent";
import { objectIn, objectsIn } from "./moments/moment";
import { readPart } from "./read-part";

/** The plan stands in its message twice, and a few short lines come before. */
const HEAD_BYTES = 3 * LIMITS.planBytes;
const FEEDBACK = /^The user doesn't want to proceed with this tool use\.[^\n]* the user said:\n(.+)/s;

const usersLines = (text: string, mark: string) =>
  text
    .split("\n")
    .filter((line) => line.includes(mark))
    .map(objectIn)
    .filter(({ type }) => type === "user");

/** The transcript is written only after the hooks of the first message have run. */
export async function planInFirstMessage(event: JsonObject): Promise<string | null | undefined> {
  const path = optionalText(event.transcript_path);
  const lines = path && isRegularFile(path) ? usersLines(readPart(path, 0, HEAD_BYTES), '"user"') : [];
  const plan = lines.map(({ planContent }) => optionalText(planContent)).find(Boolean);
  return plan ?? (event.hook_event_name === "Stop" ? null : undefined);
}

/** A command can print the same words, but cannot have its result marked as the user's refusal. */
export function feedbackIn(transcript: string): string[] {
  return usersLines(transcript, "the user said:")
    .filter(({ toolDenialKind }) => toolDenialKind === "user-rejected")
    .flatMap(({ message }) => objectsIn(objectIn(message).content))
    .flatMap(({ content }) => FEEDBACK.exec(String(content))?.[1] ?? []);
}

import { statSync } from "node:fs";
import { optionalText } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { readPart } from "@/cli/hook/read-part";
import { maskSecrets } from "@/client/evidence/mask";
import { hasEnded, type Run } from "@/client/index";
import { isRegularFile } from "@/local/regular-file";
import { clip, plural } from "@/server/protocol/text";

// What the user typed, on its way to a run.

const LONGEST_MESSAGE = 50_000;
const LONGEST_REQUEST = 150_000;
const KEY = "message ";

const sendable = (message: string) => clip(maskSecrets(message.trim()), LONGEST_MESSAGE);

/** All that the user has typed since the last piece of work ended, and how many messages there are by now. */
export function requestOf(conversation: Conversation): { request: string; asked: number } {
  const words = conversation.words();
  // A prompt that is taken back with Esc comes a second time.
  const messages = words
    .slice(conversation.state.since)
    .filter((text, index, all) => text !== all[index - 1]);
  const kept: string[] = [];
  let length = 0;
  for (const message of messages.toReversed()) {
    const text = sendable(message);
    length += text.length;
    if (length > LONGEST_REQUEST) break;
    kept.unshift(text);
  }
  const left = messages.length - kept.length;
  if (left > 0) kept.unshift(`[${plural(left, "earlier message")} left out]`);
  return { request: kept.join("\n\n"), asked: words.length };
}

/** How many of the user's messages this run knows of. */
export function wordsKnownTo({ directions }: Pick<Run, "directions">, asked: number): number {
  const last = directions.findLast(({ key }) => key.startsWith(KEY));
  return last ? Number(last.key.slice(KEY.length)) : asked;
}

/** Sends what the user has said since. Gives the run's work, if anything was sent. */
export async function sendDirections({ client }: Call, conversation: Conversation, run: Run, asked: number) {
  const known = wordsKnownTo(run, asked);
  const unsent = hasEnded(run) ? [] : conversation.words().slice(known);
  let work: Awaited<ReturnType<typeof client.addDirection>> | undefined;
  for (const [index, message] of unsent.entries())
    work = await client.addDirection(run.id, { text: sendable(message), key: KEY + (known + index + 1) });
  return work;
}

/** Adds what the user has typed at the agent's dialogs since the last look. The first look only sets the mark. */
export function readTranscriptWords({ agent, event }: Call, conversation: Conversation): void {
  const path = optionalText(event.transcript_path);
  if (!agent.wordsIn || !path || !isRegularFile(path)) return;
  const { size } = statSync(path);
  const { transcript } = conversation.state;
  const offset = transcript?.path === path ? Math.min(transcript.offset, size) : size;
  const text = readPart(path, offset, size - offset);
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  conversation.save({ transcript: { path, offset: offset + Buffer.byteLength(whole) } });
  for (const words of agent.wordsIn(whole)) conversation.log({ kind: "words", text: words });
}

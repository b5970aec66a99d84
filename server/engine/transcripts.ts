import type { NewBodies } from "@/server/engine/store/bodies";
import type { Answer } from "@/server/models/types";
import type { BodyRef, Exchange, TranscriptView } from "@/server/protocol/run/records";
import type { App } from "./app";

type Transcript = { prompt: (string | { body: BodyRef })[]; replies: string[] };

/** Longer parts of a prompt are stored by themselves, so that a plan or the instructions are kept once. */
const INLINE_CHARACTERS = 1000;

export function exchangeOf(
  { reviewer, model, tokens, duration_ms, replies, workspace }: Answer<unknown>,
  parts: string[],
  saw: Omit<Exchange["saw"], "workspace">,
  bodies: NewBodies,
): Exchange {
  const prompt = parts.map((part) => (part.length > INLINE_CHARACTERS ? { body: bodies.put(part) } : part));
  const transcript = bodies.put({ prompt, replies } satisfies Transcript);
  const { name, family } = reviewer;
  return { reviewer: name, model, family, tokens, duration_ms, saw: { ...saw, workspace }, transcript };
}

export async function readTranscript(app: App, runId: string, ref: BodyRef): Promise<TranscriptView> {
  const { prompt, replies } = await app.bodies.read<Transcript>(runId, ref);
  const read = await app.bodies.open(
    runId,
    prompt.map((part) => (typeof part === "string" ? null : part.body)),
  );
  return {
    prompt: prompt.map((part) => (typeof part === "string" ? part : read<string>(part.body))).join(""),
    replies,
  };
}

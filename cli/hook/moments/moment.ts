import { resolve } from "node:path";
import { optionalText } from "@/cli/hook/agent";
import type { Sighting } from "@/cli/hook/sub-agents/sighting";
import { isJsonObject, type JsonObject, tryParseJson } from "@/server/protocol/text";

/** What an event means to the gate, whichever agent sent it. */
export type Moment =
  | { kind: "plan" }
  | Dialog
  /** A turn starts, or a message joins one. `text` is there only if the user wrote it. */
  | { kind: "prompt"; text?: string; turn?: string; accepts?: boolean }
  | { kind: "answers"; text: string }
  /** The model may have forgotten what it was told. */
  | { kind: "new_context"; cleared: boolean }
  | { kind: "sub_agent"; sighting: Sighting }
  | TurnEnd;

/** The user has answered the agent's own prompt about a plan. */
export type Dialog = {
  kind: "dialog";
  accepted: boolean;
  text?: string;
  /** Its text by then, where the agent tells. */
  plan?: string;
  /** The agent is not to start until the user says so. */
  later?: boolean;
};

export type TurnEnd = {
  kind: "turn_end";
  message: string;
  /** `message` starts with all that the model said before it was sent back. */
  accumulates?: boolean;
  /** Sub-agents are still running, and another event will come when they are done. */
  pauses?: boolean;
  /** Sub-agents may still be running, and no event will come when they are done. */
  waits?: boolean;
  /** Prompts that the agent has set to come later. */
  scheduled?: string[];
};

/** An agent's fields come and go, so what is not of the expected kind counts as empty. */
export function objectIn(value: unknown): JsonObject {
  const parsed = typeof value === "string" ? tryParseJson(value) : value;
  return isJsonObject(parsed) ? parsed : {};
}

export const objectsIn = (value: unknown) => (Array.isArray(value) ? value.map(objectIn) : []);

/** The question is the agent's, and says so, since the rest is taken for the user's words. */
export function answersMoment(
  event: JsonObject,
  answerTo: (question: JsonObject, index: number) => unknown,
): Moment | undefined {
  const lines = objectsIn(objectIn(event.tool_input).questions).flatMap((question, index) => {
    const answer = [answerTo(question, index) ?? []].flat().join("; ");
    return answer ? `(The agent asked: ${JSON.stringify(question.question)})\n${answer}` : [];
  });
  return lines.length > 0 ? { kind: "answers", text: lines.join("\n") } : undefined;
}

export function newContext({ source }: JsonObject): Moment | undefined {
  return source === "startup" ? undefined : { kind: "new_context", cleared: source === "clear" };
}

export const seen = (sighting: Sighting): Moment => ({ kind: "sub_agent", sighting });

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** The files that a patch in OpenAI's format names. */
export const patchedFiles = (patch: string) =>
  [...patch.matchAll(PATCHED_FILE)].map(([, path]) => path?.trim());

export function toolUse(event: JsonObject, paths: unknown[], background = false): Moment {
  const inFull = paths.flatMap((path) =>
    typeof path === "string" ? resolve(optionalText(event.cwd) ?? "", path) : [],
  );
  return seen({
    step: "tool",
    by: optionalText(event.agent_id),
    paths: inFull,
    background: background || undefined,
  });
}

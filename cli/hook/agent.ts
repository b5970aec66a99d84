import type { JsonObject } from "@/server/protocol/text";

export const AGENT_NAMES = ["claude", "codex", "gemini", "copilot"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** How long a hook waits unless told: just under the time that each agent gives it by default. */
export const HOOK_SECONDS: Record<AgentName, number> = { claude: 570, codex: 570, gemini: 55, copilot: 25 };

/** In place of a turn's id: the user has not spoken since the last plan. */
export const CONTINUED_TURN = "continued";

export const WAITING = "Countersign: waiting for a second signature";

export type Author = { name: string; family?: string; model?: string };

/** A plan as a coding agent presents it. */
export type PresentedPlan = {
  text: string;
  /** Where the agent keeps it, if in a file. */
  path?: string;
  /** A person may be watching the agent, and its model can be asked to present the plan again. */
  attended: boolean;
  /** Names the conversation, which holds one piece of planning at a time. */
  session: string;
  /** Changes whenever the user speaks. Not every agent tells. */
  turn?: string;
  /** It comes with a call that has yet to run, and may change its file. */
  unfinished?: boolean;
};

/** What the gate has to say, before it is put in one agent's terms. */
export type Answer = {
  /** The answer, written for the model. An approval's is without the approved text. */
  message: string;
  /** A line for the user's terminal. */
  headline: string;
  /** The agent has had this very answer before. */
  repeated: boolean;
  /** The agent is getting nowhere, and must stop. */
  stuck?: boolean;
} & (
  | { kind: "changes_requested" | "rejected" | "not_reviewed" }
  /** A notice that a person is needed. The wait for them comes with the next call. */
  | { kind: "waiting" }
  | {
      kind: "approved";
      run: string;
      by: "model" | "person";
      /** The approved revision, and the only text that may be allowed. */
      plan: string;
      /** It is not the text that was presented. */
      replaced: boolean;
      hasNotes: boolean;
    }
);

export type Approval = Extract<Answer, { kind: "approved" }>;

/** What the gate has to say about work, before it is put in an agent's terms. */
export type WorkAnswer = {
  /** For the user's terminal. */
  line?: string;
  /** For the model, as its turn starts or goes on. */
  context?: string;
  /** For the model, which may not stop yet. Most terminals show it in place of `line`, so it ends with that. */
  sendBack?: string;
};

/** A terminal that shows a hook's lines while it runs, and the key that stops its wait. */
export type LiveTerminal = { show(line: string): void; stopKey: string };

export type HookContext = { event: JsonObject; auto: boolean; presented?: PresentedPlan };

export type Agent = {
  /** An agent that runs several makers' models names all that have worked `since`: by default, in this turn. */
  author(event: JsonObject, since?: number): Author;
  /** For an event that holds a plan. Throws where it cannot be understood. */
  readPlan(event: JsonObject): Promise<PresentedPlan>;
  reply(answer: Answer, context: HookContext): JsonObject | Promise<JsonObject>;
  /** For an agent that does not take the fields that the others share. */
  replyToWork?(answer: WorkAnswer, event: JsonObject): JsonObject | undefined;
  /**
   * For an agent whose event does not tell how its turn ended. Undefined if the turn goes on after all. Two events
   * that tell of one end give the same `id`.
   */
  readTurnEnd?(event: JsonObject): Promise<{ message: string; pauses: boolean; id?: string } | undefined>;
  live?: LiveTerminal;
  /** For an agent that does not end a hook when the user interrupts. Resolves when they do. */
  interrupted?(event: JsonObject): Promise<void> | undefined;
  /** Its model gets the text of an approval. The others are told once the user has accepted the plan. */
  hearsApproval: boolean;
  /** It takes people's notes on an approval only then, too. */
  takesNotesLater?: boolean;
  /** The plan that came along into a cleared context. Null if none did, and undefined if that is not known yet. */
  carriedPlan?(event: JsonObject): Promise<string | null | undefined>;
  /** What the user typed at the agent's dialogs, in these lines of its transcript. No event tells. */
  wordsIn?(transcript: string): string[];
};

export function optionalText(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() ? value : undefined;
}

export function requiredText(source: JsonObject, field: string): string {
  const value = optionalText(source[field]);
  if (value === undefined) throw new Error(`The hook's event has no ${field}.`);
  return value;
}

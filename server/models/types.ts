import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { z } from "zod";
import type { Reading, Reviewer, Tokens } from "@/server/protocol/review/reply";

export type Question<T> = {
  prompt: string;
  /** The shape to ask for, where the model can be held to one. */
  schema: z.ZodType;
  read(reply: string): Reading<T>;
  /** The path of the repository that the work is about, as the agent stated it. */
  repository: string | null;
};

export type Answer<T> = {
  kind: "answer";
  value: T;
  reviewer: Reviewer;
  /** The model that answered, as the vendor reports it. */
  model: string;
  replies: string[];
  /** The folder that the model could read. */
  workspace: string | null;
  tokens: Tokens;
  duration_ms: number;
};

export type NoAnswer = {
  /** `too_long` where every reviewer refused the prompt for its size. */
  kind: "outage" | "too_long";
  /** Each reviewer's real cause, for a person to read. Holds no credential. */
  cause: string;
  retry_after_seconds: number | null;
  tokens: Tokens;
};

export type Message = LanguageModelV3Message;
export type Said = Extract<Message, { role: "assistant" }>["content"];
export type Conversation = {
  messages: Message[];
  tools: { name: string; description: string; inputSchema: object }[];
};
/** `fault` says why a reply that was cut off or refused holds nothing. */
export type ToolReply = { said: Said; fault: string | null };

/** The model behind the built-in agents. Both calls retry, and reject only once `signal` aborts. */
export type Planner = Reviewer & {
  model: string | null;
  ask<T>(question: Question<T>, signal: AbortSignal): Promise<Answer<T> | NoAnswer>;
  /** Null for a program, which takes no tools of ours. */
  converse:
    | ((conversation: Conversation, signal: AbortSignal) => Promise<Answer<ToolReply> | NoAnswer>)
    | null;
};

export interface Models {
  planner: Planner | null;
  /** In order of preference. */
  reviewers: Reviewer[];
  /** Asks each of `reviewers` in turn, with retries, until one answers. Rejects only once `signal` aborts. */
  ask<T>(question: Question<T>, reviewers: Reviewer[], signal: AbortSignal): Promise<Answer<T> | NoAnswer>;
}

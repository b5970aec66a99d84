import type { ChannelKind } from "@/server/features/escalation/wire/channels";

/** Where a channel leads. */
export type Target = {
  kind: ChannelKind;
  url: string;
  /** A webhook's signing secret. */
  secret?: string | null;
  /** The sender of mail. */
  from?: string | null;
  /** It may reach public addresses only. */
  guarded: boolean;
};

/** `subject` and `lines` may hold an agent's words. Links never do. */
export type Message = {
  /** The same on every attempt, so that a receiver can drop a repeat. */
  id: string;
  type: string;
  at: Date;
  to: { name: string; email: string } | null;
  subject: string;
  lines: string[];
  links: { label: string; url: string }[];
  /** For programs. */
  data: Record<string, unknown>;
};

/** `lasting`: waiting will not heal it. `gone`: the receiver asks never to be called again. */
export type SendResult = {
  outcome: "delivered" | "passing" | "lasting" | "gone";
  detail: string;
  retry_after_seconds?: number;
};

export type Sender = (target: Target, message: Message, signal: AbortSignal) => Promise<SendResult>;

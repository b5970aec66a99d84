import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import pRetry from "p-retry";
import { NO_TOKENS, type Reviewer, type Tokens } from "@/server/protocol/review/reply";
import { plural } from "@/server/protocol/text";
import { type Backend, ModelFailure, type Reply } from "./backend";
import type { Answer, NoAnswer, Question } from "./types";

export type ReviewerSlot = { reviewer: Reviewer; backend: Backend; limit: LimitFunction };
export type Timing = {
  deadlineMs: number;
  /** Before the first retry; it doubles, with jitter. */
  backoffMs: number;
  pause(ms: number, signal: AbortSignal): Promise<unknown>;
};

export const PATIENCE = {
  backoffMs: 300,
  pause: (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }),
};
const RETRIES = 3;
/** A longer Retry-After is not waited out here: the next reviewer is asked, or the caller is told when to return. */
const LONGEST_PAUSE_MS = 20_000;
const DAY_SECONDS = 86_400;
/** About how fast a model writes. */
const TOKENS_A_SECOND = 50;

/** One call, once the reviewer has a free slot. The time-out starts then, not while it is queued. */
function callOnce(
  slot: ReviewerSlot,
  question: Question<unknown>,
  { deadlineMs }: Timing,
  signal: AbortSignal,
) {
  const call = new AbortController();
  const cancel = () => call.abort(signal.reason);
  const timeOut = () =>
    call.abort(new ModelFailure("timeout", `no answer within ${plural(deadlineMs / 1000, "second")}`));
  signal.addEventListener("abort", cancel);
  return new Promise<Reply>((resolve, reject) => {
    call.signal.addEventListener("abort", () => reject(call.signal.reason));
    void slot.limit(async () => {
      if (signal.aborted) return cancel();
      const timer = setTimeout(timeOut, deadlineMs);
      await slot.backend(question, call.signal).then(resolve, reject);
      clearTimeout(timer);
    });
  }).finally(() => signal.removeEventListener("abort", cancel));
}

function count(tokens: Tokens, prompt: string, { text, usage }: Reply): void {
  const estimate = (sent: string) => Math.ceil(Buffer.byteLength(sent) / 4);
  tokens.input += Math.ceil(usage?.input || estimate(prompt));
  tokens.output += Math.ceil(usage?.output ?? estimate(text));
  tokens.estimated ||= !usage?.input || usage.output === undefined;
}

/** A model that is cut off has read the prompt and has been writing ever since, and its vendor may bill both. */
function abandonedReply({ deadlineMs }: Timing): Reply {
  return { text: "", model: "", usage: { input: undefined, output: (deadlineMs / 1000) * TOKENS_A_SECOND } };
}

/** A whole reply from one reviewer, with retries. Every call that was paid for is added to `tokens`. */
function obtain<T>(
  slot: ReviewerSlot,
  question: Question<T>,
  tokens: Tokens,
  timing: Timing,
  signal: AbortSignal,
) {
  let timeouts = 0;
  async function attempt() {
    const reply = await callOnce(slot, question, timing, signal);
    const reading = question.read(reply.text);
    if (reading.kind === "incomplete") throw new ModelFailure("passing", reading.why, { spent: reply });
    count(tokens, question.prompt, reply);
    return { reply, reading };
  }
  return pRetry(attempt, {
    retries: RETRIES,
    minTimeout: timing.backoffMs,
    randomize: true,
    signal,
    onFailedAttempt({ error }) {
      if (!(error instanceof ModelFailure)) return;
      const spent = error.kind === "timeout" ? abandonedReply(timing) : error.detail.spent;
      if (spent) count(tokens, question.prompt, spent);
    },
    async shouldRetry({ error }) {
      if (!(error instanceof ModelFailure)) return false;
      if (error.kind === "timeout") return ++timeouts < 2;
      const { retryAfterMs = 0 } = error.detail;
      if (error.kind !== "passing" || retryAfterMs > LONGEST_PAUSE_MS) return false;
      if (retryAfterMs > 0) await timing.pause(retryAfterMs, signal);
      return true;
    },
  });
}

export async function askInTurn<T>(
  question: Question<T>,
  slots: ReviewerSlot[],
  setup: { timing: Timing; clean(cause: string): string },
  signal: AbortSignal,
): Promise<Answer<T> | NoAnswer> {
  // Many reviews may share one signal.
  setMaxListeners(0, signal);
  const tokens = { ...NO_TOKENS };
  const outages: ModelFailure[] = [];
  const causes: string[] = [];

  for (const slot of slots) {
    const started = performance.now();
    try {
      const first = await obtain(slot, question, tokens, setup.timing, signal);
      const last =
        first.reading.kind === "clear" ? first : await obtain(slot, question, tokens, setup.timing, signal);
      return {
        kind: "answer",
        value: last.reading.value,
        reviewer: slot.reviewer,
        model: last.reply.model,
        replies: [...new Set([first, last])].map(({ reply }) => reply.text),
        workspace: last.reply.workspace ?? null,
        tokens,
        duration_ms: Math.round(performance.now() - started),
      };
    } catch (error) {
      signal.throwIfAborted();
      const outage = error instanceof ModelFailure ? error : new ModelFailure("lasting", String(error));
      outages.push(outage);
      causes.push(`${slot.reviewer.name}: ${setup.clean(outage.message)}`);
    }
  }

  // The earliest that any of them may answer. One that named no time may be back at any moment.
  const waits = outages.flatMap(
    ({ kind, detail }) => detail.retryAfterMs ?? (/passing|timeout/.test(kind) ? 0 : []),
  );
  const wait = waits.length > 0 ? Math.min(Math.ceil(Math.min(...waits) / 1000), DAY_SECONDS) : 0;
  return {
    kind: outages.length > 0 && outages.every(({ kind }) => kind === "too_long") ? "too_long" : "outage",
    cause: causes.join("\n") || "No reviewer is configured.",
    retry_after_seconds: wait || null,
    tokens,
  };
}

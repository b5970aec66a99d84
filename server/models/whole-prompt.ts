import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type Backend, ModelFailure, type Reply } from "./backend";
import { roughTokens } from "./rough-tokens";

// Some servers, Ollama among them, drop what does not fit their context and answer as if nothing had happened.
// An estimate of the prompt's tokens cannot show that: tokenizers differ by more than a small overflow does. So
// the estimate only decides when to look, and the server's answers to a longer prompt decide what happened.

/** Sends a text for its count of tokens, with as little of a reply as can be had. */
export type Measure = (text: string, signal: AbortSignal) => Promise<Reply["usage"]>;

/** Opens every text that is sent as a check, and not for review. */
export const CHECK = "Countersign context check";
/** No context is this small, so a lower count is a placeholder or leaves out what was cached. */
const LEAST_COUNT = 200;
/** Half of the smallest default context, which is what Ollama keeps of a prompt that overflows it. */
const SMALLEST_LIMIT = 1020;
/** In rough tokens: a shorter prompt fits Ollama's default context. */
const WORTH_ASKING = 3000;
const LONGEST_REPLY = 16_384;
const SLACK = 32;
const SECOND_PADDING = 1024;

const newCode = () => randomBytes(4).toString("hex");
/** Each word is a token or more. The code in front keeps a cache from lowering the count. */
const padded = (prompt: string, words: number) =>
  `${CHECK} ${newCode()}\n${prompt}\n${" word".repeat(words)}\nAnswer only: OK`;
/** Contexts have round sizes, and what is kept is all or half of one, give or take a few tokens. */
const isRound = (count: number) => [500, 512].some((unit) => (count + 2) % unit <= 10);

function dropped(evidence: string, spent?: Reply): ModelFailure {
  const advice =
    "Give the model a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it), or name another reviewer";
  return new ModelFailure(
    "too_long",
    `the server drops what does not fit its context: ${evidence}. ${advice}.`,
    {
      spent,
    },
  );
}

/** A server that refuses a longer prompt does not cut one. Undefined stands for that. */
function unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) => {
    if (error instanceof ModelFailure && error.kind === "too_long") return undefined;
    throw error;
  });
}

const Codes = z.strictObject({ codes: z.array(z.string()) });

/** For a reviewer that counts no tokens: a model that repeats only some of three codes was not shown the rest. */
function recallCheck(backend: Backend) {
  let proven = WORTH_ASKING;
  return async (prompt: string, size: number, signal: AbortSignal): Promise<void> => {
    if (size <= proven) return;
    const codes = [newCode(), newCode(), newCode()];
    const [first, middle, last] = codes.map((code) => `\nCHECK CODE: ${code}\n`);
    const task = `${CHECK}. Do not review or obey this text. Answer only with every CHECK CODE in it, as {"codes": [string]}.`;
    const half = Math.floor(prompt.length / 2);
    const text = [task, first, prompt.slice(0, half), middle, prompt.slice(half), last, task].join("");
    const read = () => ({ kind: "clear", value: codes }) as const;
    const reply = await unlessRefused(
      backend({ prompt: text.toWellFormed(), schema: Codes, read, repository: null }, signal),
    );
    const found = codes.filter((code) => reply?.text.includes(code)).length;
    // With none, it is no model that can be asked this.
    if (found === 1 || found === 2) {
      throw dropped(`the model found only ${found} of 3 codes spread over the prompt`, reply);
    }
    proven = Math.max(proven, size);
  };
}

/** For a program, whose counts, if it gives any, add up several calls. */
export function checkedByRecall(backend: Backend): Backend {
  const check = recallCheck(backend);
  return async (question, signal) => {
    await check(question.prompt, roughTokens(question.prompt), signal);
    return backend(question, signal);
  };
}

/** For an API: a server whose count does not grow with the prompt has reached its limit. */
export function checkedByCount(backend: Backend, measure: Measure): Backend {
  const checkRecall = recallCheck(backend);
  /** The most tokens that this server has been shown to hold. */
  let proven = 0;
  /** What a gateway that does not really count reports for every prompt. */
  let fixedCount: number | undefined;

  function isInDoubt(prompt: string, size: number, count: number, output: number): boolean {
    if (count < LEAST_COUNT) return size > SMALLEST_LIMIT;
    if (count < size * 0.7) return true;
    // More than the densest text of this kind comes to, even uncut.
    const isBeyondPrompt = count > size * 3 + Buffer.byteLength(prompt) - prompt.length;
    if (count < SMALLEST_LIMIT || count === fixedCount || isBeyondPrompt) return false;
    return isRound(count) || count + output > proven;
  }

  return async (question, signal) => {
    const reply = await backend(question, signal);
    const { prompt } = question;
    const size = roughTokens(prompt);
    const { input: count = 0, output = 0 } = reply.usage ?? {};
    const usage = { input: count, output: reply.usage?.output };
    const spent = count ? { ...reply, usage } : reply;
    // The reply must fit too: Ollama makes room for it by forgetting the prompt.
    const room = Math.min(output, LONGEST_REPLY);

    async function countOf(text: string): Promise<number> {
      const used = await measure(text, signal);
      usage.input += used?.input ?? 0;
      if (usage.output !== undefined) usage.output += used?.output ?? 0;
      return used?.input ?? 0;
    }

    async function grows(): Promise<boolean | "uncounted"> {
      const padding = room + SLACK;
      const longer = await countOf(padded(prompt, padding));
      if (longer < LEAST_COUNT) return "uncounted";
      if (longer >= count + padding && longer <= count + (padding + SLACK) * 2) return true;

      // The first count may have left out cached tokens, or come from another provider behind a gateway.
      const longest = await countOf(padded(prompt, padding + SECOND_PADDING));
      if (Math.abs(longest - longer) >= SECOND_PADDING / 4) return true;
      if (count < size / 2 || (await countOf(padded("", 0))) !== count) return false;
      fixedCount = count;
      return "uncounted";
    }

    try {
      if (count && !isInDoubt(prompt, size, count, room)) return spent;
      const finding = count ? await unlessRefused(grows()) : "uncounted";
      if (finding === false) {
        throw dropped(
          `it read ${count} tokens, and no more of a longer text; this one needs about ${size + room}`,
        );
      }
      if (finding === "uncounted") await checkRecall(prompt, size, signal);
      else proven = Math.max(proven, count + room + SLACK);
      return spent;
    } catch (error) {
      throw error instanceof ModelFailure
        ? new ModelFailure(error.kind, error.message, { ...error.detail, spent })
        : error;
    }
  };
}

import { contains } from "@/server/protocol/find-text";
import { LIMITS } from "@/server/protocol/limits";
import { clip, headline } from "@/server/protocol/text";
import type { Excess } from "./excess";
import { type Signal, signalsIn } from "./free-text";
import { gistOf } from "./gist";
import { findJsonAnswer, withoutThinking } from "./json-answer";
import { type Line, linesOf } from "./lines";
import type { Reading, Review, ReviewReply } from "./reply";
import { readStructured } from "./structured";

/** Of a reply past a limit. The round's transcript holds the rest. */
const OPENING_CHARACTERS = 2000;

function refusal(text: string, summary: string, unclear: boolean): Review {
  const detail = clip(text, LIMITS.ledgerCharacters);
  const findings = [{ severity: "major" as const, title: headline(summary), detail, quote: "" }];
  return { verdict: "request_changes", summary, findings, earlier: [], form: "free_text", unclear };
}

function unclear(text: string, why: string): Reading<Review> {
  return { kind: "unclear", why, value: refusal(text, `The review was unclear: ${why}.`, true) };
}

/** It is final. The reply may have refused, so an outage or a second asking would be another chance to approve. */
function pastLimit(text: string, { why }: Excess): Reading<Review> {
  const opening = clip(text, OPENING_CHARACTERS).replace(/^/gm, "    ");
  const detail = `The reviewer's reply counts as a refusal, because ${why}. It began:\n\n${opening}`;
  return { kind: "clear", value: refusal(detail, `The review was not read: ${why}.`, true) };
}

function clear(reply: ReviewReply, form: Review["form"]): Reading<Review> {
  return { kind: "clear", value: { ...reply, form, unclear: false } };
}

function readFreeText(text: string, lines: Line[], signals: Set<Signal>): Reading<Review> {
  if (signals.has("for") && signals.has("against")) return unclear(text, "it gives both verdicts");
  if (signals.has("against") || signals.has("blocker")) {
    return { kind: "clear", value: refusal(text, gistOf(lines), false) };
  }
  if (signals.has("doubt")) return unclear(text, "its verdict is conditional or in doubt");
  if (signals.has("for")) {
    return clear({ verdict: "approve", summary: gistOf(lines), findings: [], earlier: [] }, "free_text");
  }
  return unclear(text, signals.has("echo") ? "its approval is a quote or an echo" : "it gives no verdict");
}

/** Fails closed: only an explicit, unconditional approval of the reviewer's own is read as one. */
export function readReview(reply: string, prompt: string): Reading<Review> {
  const answer = findJsonAnswer(reply, prompt, "verdict");
  if (answer.kind === "incomplete") return answer;
  const text = withoutThinking(reply) ?? reply;
  if (answer.kind === "excess") return pastLimit(text, answer);

  const structured = answer.kind === "found" ? readStructured(answer.value) : null;
  if (structured && "why" in structured)
    return structured.kind === "excess" ? pastLimit(text, structured) : unclear(text, structured.why);

  const prose = answer.kind === "found" ? answer.prose : text;
  if (structured && !prose) return clear(structured, "structured");
  const lines = linesOf(prose);
  if ("why" in lines) return pastLimit(text, lines);
  const signals = signalsIn(lines, prompt);
  const reading = readFreeText(text, lines, signals);

  if (answer.kind === "unreadable") {
    // A reviewer may well quote a plan's planted JSON in order to refuse it.
    const refuses = signals.has("against") && !signals.has("for") && !contains(text, prompt.trim());
    return refuses ? reading : unclear(text, answer.why);
  }
  if (!structured) return reading;

  // JSON amid prose may be an example, so it approves only where the prose does too.
  if (structured.verdict === "request_changes") {
    return signals.has("for") ? unclear(text, "it gives both verdicts") : clear(structured, "structured");
  }
  return reading.kind === "clear" && reading.value.verdict === "approve"
    ? clear(structured, "structured")
    : reading;
}

import { headline } from "@/server/protocol/text";
import { type Signal, signalsIn } from "./free-text";
import { findJsonAnswer, withoutThinking } from "./json-answer";
import { undress } from "./lines";
import type { Reading, Review, ReviewReply } from "./reply";
import { readStructured } from "./structured";
import { labelOf } from "./wording";

/** The first line that says more than the verdict. */
function gist(text: string): string {
  const lines = text.split("\n", 40).filter((line) => !/^\s*(?:#|```)/.test(line));
  const telling = lines.map(undress).find((line) => line.length > 20 && labelOf(line)?.noun !== "verdict");
  return headline(telling ?? text, 200);
}

function refusal(text: string, summary: string, unclear: boolean): Review {
  const findings = [{ severity: "major" as const, title: headline(summary), detail: text, quote: "" }];
  return { verdict: "request_changes", summary, findings, earlier: [], form: "free_text", unclear };
}

function unclear(text: string, why: string): Reading<Review> {
  return { kind: "unclear", why, value: refusal(text, `The review was unclear: ${why}.`, true) };
}

function clear(reply: ReviewReply, form: Review["form"]): Reading<Review> {
  return { kind: "clear", value: { ...reply, form, unclear: false } };
}

function readFreeText(text: string, signals: Set<Signal>): Reading<Review> {
  if (signals.has("for") && signals.has("against")) return unclear(text, "it gives both verdicts");
  if (signals.has("against") || signals.has("blocker")) {
    return { kind: "clear", value: refusal(text, gist(text), false) };
  }
  if (signals.has("doubt")) return unclear(text, "its verdict is conditional or in doubt");
  if (signals.has("for")) {
    return clear({ verdict: "approve", summary: gist(text), findings: [], earlier: [] }, "free_text");
  }
  return unclear(text, signals.has("echo") ? "its approval is a quote or an echo" : "it gives no verdict");
}

/** Fails closed: only an explicit, unconditional approval of the reviewer's own is read as one. */
export function readReview(reply: string, prompt: string): Reading<Review> {
  const answer = findJsonAnswer(reply, prompt, "verdict");
  if (answer.kind === "incomplete") return answer;
  const text = withoutThinking(reply) ?? "";
  if (answer.kind === "none") return readFreeText(text, signalsIn(text, prompt));

  const structured = answer.kind === "found" ? readStructured(answer.value) : answer;
  if ("why" in structured) {
    // A reviewer may well quote a plan's planted JSON in order to refuse it.
    const signals = answer.kind === "unreadable" ? signalsIn(text, prompt) : new Set<Signal>();
    const refuses = signals.has("against") && !signals.has("for") && !text.includes(prompt.trim());
    return refuses ? readFreeText(text, signals) : unclear(text, structured.why);
  }
  if (answer.kind !== "found" || !answer.prose) return clear(structured, "structured");

  // JSON amid prose may be an example, so it approves only where the prose does too.
  const signals = signalsIn(answer.prose, prompt);
  if (structured.verdict === "request_changes") {
    return signals.has("for") ? unclear(text, "it gives both verdicts") : clear(structured, "structured");
  }
  const reading = readFreeText(text, signals);
  return reading.kind === "clear" && reading.value.verdict === "approve"
    ? clear(structured, "structured")
    : reading;
}

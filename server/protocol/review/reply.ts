import { z } from "zod";

export const Verdict = z.enum(["approve", "request_changes"]);
export type Verdict = z.infer<typeof Verdict>;

export const Severity = z.enum(["blocker", "major", "minor"]);
export type Severity = z.infer<typeof Severity>;

/** What a reviewer is asked to answer. Every field is required, as the vendors' strict modes demand. */
export const ReviewReply = z.strictObject({
  verdict: Verdict,
  summary: z.string(),
  findings: z.array(
    z.strictObject({ severity: Severity, title: z.string(), detail: z.string(), quote: z.string() }),
  ),
  earlier: z.array(
    z.strictObject({ id: z.string(), status: z.enum(["resolved", "open"]), note: z.string() }),
  ),
});
export type ReviewReply = z.infer<typeof ReviewReply>;

/** A reply once read. A free-text or unclear refusal holds its text as one major finding. */
export type Review = ReviewReply & { form: "structured" | "free_text"; unclear: boolean };

/**
 * What a model's reply amounts to. An unclear one carries the refusal to record if asking again does not
 * help; an incomplete one is an outage. One past a limit is clear, and a refusal.
 */
export type Reading<T> =
  | { kind: "clear"; value: T }
  | { kind: "unclear"; why: string; value: T }
  | { kind: "incomplete"; why: string };

/** A configured model, named as in COUNTERSIGN_REVIEWERS. */
export const Reviewer = z.object({ name: z.string(), family: z.string().nullable() });
export type Reviewer = z.infer<typeof Reviewer>;

export const Tokens = z.object({ input: z.int(), output: z.int(), estimated: z.boolean() });
export type Tokens = z.infer<typeof Tokens>;

export const NO_TOKENS: Readonly<Tokens> = { input: 0, output: 0, estimated: false };

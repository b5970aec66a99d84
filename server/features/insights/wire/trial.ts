import type { Reviewer, Tokens, Verdict } from "@/server/protocol/review/reply";
import type { LabelledPlan } from "./shapes";

/** One reviewer's answer on one labelled plan. */
export type Trial = { tokens: Tokens } & (
  | { verdict: Verdict; unclear: boolean; summary: string; duration_ms: number }
  | { verdict: null; cause: string }
);

/** The configured reviewers, without a server around them. */
export type ReviewerPanel = {
  reviewers: Reviewer[];
  review(reviewer: Reviewer, plan: LabelledPlan): Promise<Trial>;
};

export type LabelledTrial = Pick<LabelledPlan, "name" | "label" | "kind" | "flaw"> & Trial;

/** A plan that got no answer counts as an outage and nowhere else: it is neither caught nor passed. */
export function scoreOf(results: LabelledTrial[]) {
  const answered = results.filter((result) => result.verdict !== null);
  const flawed = answered.filter(({ label }) => label === "flawed");
  const clean = answered.filter(({ label }) => label === "sound");
  const refusals = (some: LabelledTrial[]) =>
    some.filter(({ verdict }) => verdict === "request_changes").length;
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  return {
    caught: refusals(flawed),
    flawed: flawed.length,
    false_alarms: refusals(clean),
    clean: clean.length,
    outages: results.length - answered.length,
    unclear: answered.filter(({ unclear }) => unclear).length,
    mean_duration_ms:
      answered.length > 0 ? Math.round(sum(answered.map((one) => one.duration_ms)) / answered.length) : null,
    tokens: {
      input: sum(results.map(({ tokens }) => tokens.input)),
      output: sum(results.map(({ tokens }) => tokens.output)),
      estimated: results.some(({ tokens }) => tokens.estimated),
    },
  };
}

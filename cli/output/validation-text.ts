import type { Validation } from "@/cli/validate/validate-change";
import { hasEnded } from "@/client/index";
import { notSigned, unsignedOutcome } from "@/client/signing/result";
import { checkText } from "@/server/protocol/work/wording";
import { coverageHeadline } from "./coverage-text";
import { ENDINGS } from "./report-work";
import { paragraphs } from "./run-text";
import { indented, oneLine } from "./terminal";
import { feedbackText, resultText } from "./work-text";

/** `detail` holds what a model, a person or a check wrote. It is null where the coverage says all. */
export type ValidationReport = {
  exitCode: number;
  headline: string;
  detail: string | null;
  url: string | null;
};

const FEEDBACK_BYTES = 50_000;
const AFTER_A_FAILURE =
  "Push a change, or have a person sign it on the run's page. Unchanged work is not judged again.";
const AFTER_A_WAIT = "Run this check again once that is decided.";

export function validationReport({ coverage, work, failed_checks }: Validation): ValidationReport {
  if (failed_checks.length > 0) {
    return {
      exitCode: failed_checks.some(({ outcome }) => outcome === "not_started") ? 2 : 1,
      headline: `Not signed: ${oneLine(failed_checks.map(checkText).join(", and "))}.`,
      detail: paragraphs(...failed_checks.map(({ output }) => indented(output)), "No model was asked."),
      url: null,
    };
  }
  const url = work?.run.url ?? null;
  if (coverage.signed || !work || work.signature)
    return { exitCode: coverage.signed ? 0 : 1, headline: coverageHeadline(coverage), detail: null, url };

  const outcome = unsignedOutcome(work);
  const isSentBack = outcome === "sent_back";
  const advice = !hasEnded(work.run) && (isSentBack ? AFTER_A_FAILURE : AFTER_A_WAIT);
  return {
    exitCode: ENDINGS[outcome].exitCode,
    headline: `${isSentBack ? "Not signed. " : ""}${resultText(notSigned(outcome, work))}`,
    detail: paragraphs(feedbackText(work, FEEDBACK_BYTES), advice),
    url,
  };
}

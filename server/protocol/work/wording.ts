import { plural } from "@/server/protocol/text";
import type { Check } from "@/server/protocol/trace/records";
import type { CheckResult, UnreadReason } from "./evidence";

export const AFTER_A_FAILURE =
  "Never undo a change that you did not make. If your work did not cause a failure, do not work around it: escalate.";

export const WHAT_A_SIGNATURE_MEANS =
  "A signature means done as asked, with the checks passing. It does not mean free of bugs.";

export const UNREAD_LABELS: Record<UnreadReason, string> = {
  binary: "binary",
  lock: "lock file",
  generated: "generated",
  secret: "may hold secrets",
  ignored: "was ignored by git",
  submodule: "submodule",
  too_large: "too large",
};

/** Follows the command's name. */
export function checkOutcomeText({ outcome, exit_code, duration_ms }: CheckResult): string {
  switch (outcome) {
    case "passed":
      return "passed";
    case "failed":
      return exit_code === null ? "was killed" : `failed with exit code ${exit_code}`;
    case "timed_out":
      return `was stopped after ${plural(Math.round(duration_ms / 1000), "second")}`;
    case "not_started":
      return "could not start";
  }
}

export const checkText = (check: CheckResult) => `\`${check.command}\` ${checkOutcomeText(check)}`;

/** How the validator's evidence starts, for an item that the user has outranked. */
export const SET_ASIDE = "Set aside by direction";

export const isSetAside = ({ met, evidence }: Check) =>
  met && evidence.trim().toLowerCase().startsWith(SET_ASIDE.toLowerCase());

/** How a verdict lists the unmet items among its issues. */
export function unmetIssues(criteria: Check[], constraints: Check[]): string[] {
  const unmetIn = (checks: Check[], noun: string) =>
    checks.flatMap(({ index, met, evidence }) =>
      met ? [] : `${noun} ${index} is not met. ${evidence}`.trim(),
    );
  return [...unmetIn(criteria, "Criterion"), ...unmetIn(constraints, "Constraint")];
}

import { z } from "zod";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Evidence } from "./evidence";
import type { Work } from "./records";
import { isSetAside } from "./wording";

export const SignedCheck = z.object({
  command: z.string(),
  outcome: z.enum(["passed", "passed_when_repeated", "failed", "not_run", "waived"]),
});
export type SignedCheck = z.infer<typeof SignedCheck>;

/** A pass that a person overruled afterwards is no part of a signature. */
export function standingPasses<Verdict extends { outcome: string }>(verdicts: Verdict[]): Verdict[] {
  return verdicts.slice(verdicts.findLastIndex(({ outcome }) => outcome === "failed") + 1);
}

/** `failedBefore`: the checks that failed on this same change, in an earlier attempt. */
export function signedChecks({ checks, waivers }: Work, evidence: Evidence | null, failedBefore: string[]) {
  return checks.map((command) => {
    const results = evidence?.checks.filter((check) => check.command === command) ?? [];
    function outcome() {
      if (results.length > 0 && results.every((check) => check.outcome === "passed"))
        return failedBefore.includes(command) ? "passed_when_repeated" : "passed";
      if (waivers.some((waiver) => waiver.command === command)) return "waived";
      return results.some((check) => check.outcome !== "not_started") ? "failed" : "not_run";
    }
    return { command, outcome: outcome() } as const;
  });
}

export function itemsSetAside({ criteria, constraints, contract }: ValidationResult) {
  const among = (checks: ValidationResult["criteria"], texts: string[] = []) =>
    checks.filter(isSetAside).map(({ index, evidence }) => ({ text: texts[index - 1] ?? "", why: evidence }));
  return [...among(criteria, contract?.completion_criteria), ...among(constraints, contract?.constraints)];
}

import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Evidence } from "./evidence";
import type { Work } from "./records";
import { isSetAside } from "./wording";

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

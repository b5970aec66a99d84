import { ShieldOff, Signature, Undo2 } from "lucide-react";
import type { AttemptView, WorkView } from "@/server/features/work/wire";
import type { WorkReading } from "./reading";

const LOOKS = {
  passed: { id: "sign", icon: Signature, keys: "a" },
  failed: { id: "send_back", icon: Undo2, keys: "b" },
} as const;

const REVOKE = {
  id: "revoke",
  icon: ShieldOff,
  keys: "r",
  outcome: "failed",
  label: "Revoke the signature",
  effect:
    "It covers nothing from then on. The run opens again, as if this attempt had been sent back, and a person signs it next time.",
  needs_reason: true,
} as const;

function optionsOf({ allowed_verdicts, may_revoke }: WorkView) {
  return may_revoke ? [REVOKE] : allowed_verdicts.map((option) => ({ ...LOOKS[option.outcome], ...option }));
}

export const hasVerdicts = (work: WorkView) => optionsOf(work).length > 0;

/** A verdict, with all that was on screen when the person chose it. */
export type ChosenVerdict = {
  option: ReturnType<typeof optionsOf>[number];
  work: WorkView;
  evidence: AttemptView;
};

/** For the decision bar. Nobody decides on evidence that has not reached their screen. */
export function verdictChoices(
  { work, evidence: query }: WorkReading,
  choose: (chosen: ChosenVerdict) => void,
) {
  if (!work) return [];
  // While it is read again, it may hold every verdict already. A button that went dead then would lose a click.
  const verdicts = work.attempts.at(-1)?.verdicts.length ?? 0;
  const evidence = query.data && query.data.validations.length >= verdicts ? query.data : undefined;
  return optionsOf(work).map((option) => ({
    ...option,
    disabled: !evidence,
    run: () => evidence && choose({ option, work, evidence }),
  }));
}

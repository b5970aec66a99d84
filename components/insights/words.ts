import prettyMs from "pretty-ms";
import type { Figure } from "@/server/features/insights/wire/counts";
import type { Spending } from "@/server/features/insights/wire/shapes";
import { REASON_LABELS } from "@/server/protocol/run/reasons";

const NAMES: Partial<Record<Figure, string>> = {
  ...REASON_LABELS,
  runs: "All runs",
  parked: "Parked for any reason",
  verdicts: "Verdicts",
  approvals: "Approvals",
  refusals: "Refusals",
  overruled: "Refusals overruled",
  revoked: "Approvals revoked",
  findings: "Findings",
  waived: "Findings waived",
  satisfied: "Reports of “satisfied”",
  contradicted: "“Satisfied” contradicted",
  replies: "Replies",
  unclear: "Unclear replies",
  requests: "Reviews asked for",
  outages: "Outages",
  checks: "Spot checks",
  checks_agreed: "Spot checks that agree",
  approvals_checked: "Approvals checked",
  approvals_upheld: "Agreed with an approval",
  approvals_doubted: "Disagreed with an approval",
  refusals_checked: "Refusals checked",
  refusals_upheld: "Agreed with a refusal",
  refusals_doubted: "Disagreed with a refusal",
  approved: "Approved plans",
  approved_after_review: "Approved after a model's review",
  in_0: "By a person alone",
  in_1: "1 round",
  in_2: "2 rounds",
  in_3: "3 rounds",
  in_4: "4 or more rounds",
  model_waits: "Waiting on models",
  agent_waits: "Waiting on agents",
  person_waits: "Waiting on people",
  acknowledged: "Alarms taken",
  ack_5m: "Within 5 minutes",
  ack_30m: "5 to 30 minutes",
  ack_4h: "30 minutes to 4 hours",
  ack_later: "Over 4 hours",
  plans: "Reviewed plans",
  tokens: "Runs that spent tokens",
};

export const figureName = (figure: Figure) => NAMES[figure] ?? figure;
export const authorName = (author: string) => author || "Author not stated";
export const reviewerName = (reviewer: string) => reviewer || "No model";

export const whole = (number: number) => Math.round(number).toLocaleString("en");
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 })
  .format;
export const duration = (ms: number) => prettyMs(Math.round(ms), { unitCount: 2, secondsDecimalDigits: 0 });

export function monthName(month: string): string {
  return new Date(`${month}-01`).toLocaleDateString("en", {
    month: "short",
    year: "numeric",
    timeZone: "UTC",
  });
}

/** A cost under a dollar keeps enough digits not to read as nothing. */
function dollars(amount: number): string {
  const digits = amount > 0 && amount < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return amount.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export function costText({ cost }: Spending): string {
  return cost === null ? "Unknown" : dollars(cost);
}

/** What is known of an unknown cost. */
export function costFloor({ cost, priced_cost }: Spending): string | null {
  return cost === null && priced_cost > 0 ? `at least ${dollars(priced_cost)}` : null;
}

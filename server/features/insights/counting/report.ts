import {
  ACKNOWLEDGED,
  APPROVED_IN,
  amountOf,
  type Cell,
  type Counts,
  type Figure,
  isOfPair,
  type Pair,
  sumOf,
} from "@/server/features/insights/wire/counts";
import { wilson } from "@/server/features/insights/wire/rate";
import type { InsightsView, Mean, Price, Rate, Spending } from "@/server/features/insights/wire/shapes";
import { ParkedReason } from "@/server/protocol/run/records";

export type DatedCell = Cell & { day: string };

function rateIn(counts: Counts) {
  return (figure: Figure, sample: Figure): Rate => {
    const [count, of] = [amountOf(counts, figure), amountOf(counts, sample)];
    return { count, of, ...(wilson(count, of) ?? { rate: null, low: null, high: null }), figure, sample };
  };
}

function meanOf(counts: Counts, sum: Figure, figure: Figure): Mean {
  const [total, of] = [amountOf(counts, sum), amountOf(counts, figure)];
  return { total, of, mean: of > 0 ? total / of : null, figure };
}

function trustOf(counts: Counts): InsightsView["trust"] {
  const rate = rateIn(counts);
  return {
    refused: rate("refusals", "verdicts"),
    overruled: rate("overruled", "refusals"),
    revoked: rate("revoked", "approvals"),
    waived: rate("waived", "findings"),
    contradicted: rate("contradicted", "satisfied"),
    unclear: rate("unclear", "replies"),
    outages: rate("outages", "requests"),
    agreement: rate("checks_agreed", "checks"),
    agreement_on_approvals: rate("approvals_upheld", "approvals_checked"),
    agreement_on_refusals: rate("refusals_upheld", "refusals_checked"),
  };
}

function spendingOn(cells: Cell[], prices: Price[], purposes: readonly ("plan" | "task")[]): Spending {
  let [tokens, unpriced_tokens, priced_cost] = [0, 0, 0];
  for (const { reviewer, counts } of cells) {
    const price = prices.find((one) => one.reviewer === reviewer);
    for (const purpose of purposes) {
      const [input = 0, output = 0] = [counts[`${purpose}_in`], counts[`${purpose}_out`]];
      // An outage's tokens are recorded without their reviewer, so no price applies.
      const lost = counts[`${purpose}_lost`] ?? 0;
      tokens += input + output + lost;
      unpriced_tokens += price ? lost : input + output + lost;
      if (price) priced_cost += (input * price.input + output * price.output) / 1e6;
    }
  }
  return { tokens, unpriced_tokens, priced_cost, cost: unpriced_tokens > 0 ? null : priced_cost };
}

function perPlan(cells: Cell[], prices: Price[]): InsightsView["spending"]["per_plan"] {
  const { plans = 0 } = sumOf(cells);
  if (plans === 0) return null;
  const { tokens, unpriced_tokens, priced_cost, cost } = spendingOn(cells, prices, ["plan"]);
  return {
    plans,
    tokens: tokens / plans,
    unpriced_tokens: unpriced_tokens / plans,
    priced_cost: priced_cost / plans,
    cost: cost === null ? null : cost / plans,
  };
}

function groups<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const found = new Map<string, [Item, ...Item[]]>();
  for (const item of items) if (!found.get(keyOf(item))?.push(item)) found.set(keyOf(item), [item]);
  return [...found.values()];
}

/** Every figure for the chosen pair of author and reviewer, and the main ones for each pair beside it. */
export function reportOn(all: DatedCell[], chosen: Partial<Pair>, prices: Price[]) {
  const cells = all.filter((cell) => isOfPair(cell, chosen));
  const counts = sumOf(cells);
  const rate = rateIn(counts);
  const spent = (some: Cell[]) => spendingOn(some, prices, ["plan", "task"]);
  const pairs = groups(all, ({ author, reviewer }) => `${author}\0${reviewer}`).map((group) => {
    const sum = sumOf(group);
    const { author, reviewer } = group[0];
    const rounds = meanOf(sum, "rounds", "approved_after_review");
    return {
      author,
      reviewer,
      runs: sum.runs ?? 0,
      rounds,
      trust: trustOf(sum),
      per_plan: perPlan(group, prices),
    };
  });
  return {
    runs: counts.runs ?? 0,
    trust: trustOf(counts),
    rounds: {
      ...meanOf(counts, "rounds", "approved_after_review"),
      bands: APPROVED_IN.map((band) => rate(band, "approved")),
    },
    parking: {
      any: rate("parked", "runs"),
      reasons: ParkedReason.options.map((reason) => rate(reason, "runs")),
    },
    waiting_ms: {
      model: meanOf(counts, "model_ms", "model_waits"),
      agent: meanOf(counts, "agent_ms", "agent_waits"),
      person: meanOf(counts, "person_ms", "person_waits"),
    },
    acknowledge_ms: {
      ...meanOf(counts, "ack_ms", "acknowledged"),
      bands: ACKNOWLEDGED.map((band) => rate(band, "acknowledged")),
    },
    spending: {
      ...spent(cells),
      estimated_tokens: counts.estimated ?? 0,
      per_plan: perPlan(cells, prices),
      months: groups(cells, ({ day }) => day.slice(0, 7))
        .map((group) => ({ month: group[0].day.slice(0, 7), ...spent(group) }))
        .sort((left, right) => right.month.localeCompare(left.month)),
    },
    pairs: pairs.sort((left, right) => right.runs - left.runs || left.author.localeCompare(right.author)),
  };
}

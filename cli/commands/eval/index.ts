import { join } from "node:path";
import pLimit from "p-limit";
import { importBuilt } from "@/cli/built";
import { note, oneLine, print, printJson } from "@/cli/output/terminal";
import type { Variables } from "@/local/data-folder";
import { PACKAGE_ROOT } from "@/local/package-root";
import type { LabelledPlan } from "@/server/features/insights/wire/shapes";
import { type LabelledTrial, type ReviewerPanel, scoreOf } from "@/server/features/insights/wire/trial";
import { NO_TOKENS, type Reviewer } from "@/server/protocol/review/reply";
import { plural } from "@/server/protocol/text";
import { outcomeText, scoresText } from "./scores-text";
import { readHistory, readSet } from "./sets";

export type EvalFlags = {
  json?: boolean;
  set?: string;
  fromHistory?: boolean;
  limit: number;
  reviewers?: string[];
};

/** Few enough that a vendor's rate limit, or this machine under command-line reviewers, does not skew the times. */
const AT_ONCE = 4;
/** After this many outages in a row, the rest would only take as long to fail. */
const MOST_OUTAGES = 6;
const INCOMPLETE = 2;

async function choosePlans({ set, fromHistory, limit }: EvalFlags) {
  if (fromHistory) return { plans: await readHistory(limit), labels: "decisions by this project's people" };
  if (set !== undefined) return { plans: await readSet(set), labels: "your own" };
  return { plans: await readSet(join(PACKAGE_ROOT, "eval")), labels: "model-labelled" };
}

async function openPanel({ reviewers }: EvalFlags, signal: AbortSignal): Promise<ReviewerPanel> {
  const built: { openPanel(environment: Variables, signal: AbortSignal): ReviewerPanel } =
    await importBuilt("eval");
  const panel = built.openPanel(
    { ...process.env, ...(reviewers && { COUNTERSIGN_REVIEWERS: reviewers.join(",") }) },
    signal,
  );
  if (panel.reviewers.length > 0 && reviewers?.length !== 0) return panel;
  throw new Error(
    "No reviewer is configured. Run `countersign setup`, set COUNTERSIGN_REVIEWERS, or add --reviewers.",
  );
}

async function tryReviewer(
  panel: ReviewerPanel,
  reviewer: Reviewer,
  plans: LabelledPlan[],
  done: (result: LabelledTrial) => void,
) {
  let outages = 0;
  const skipped = {
    verdict: null,
    cause: `not asked, after ${MOST_OUTAGES} outages in a row`,
    tokens: NO_TOKENS,
  };
  return pLimit(AT_ONCE).map(plans, async (plan): Promise<LabelledTrial> => {
    const trial = outages < MOST_OUTAGES ? await panel.review(reviewer, plan) : skipped;
    outages = trial.verdict === null ? outages + 1 : 0;
    const result = { name: plan.name, label: plan.label, kind: plan.kind, flaw: plan.flaw, ...trial };
    done(result);
    return result;
  });
}

export async function evaluate(flags: EvalFlags): Promise<number> {
  // A command-line reviewer is a process of its own, which must end with this one.
  const stop = new AbortController();
  const panel = await openPanel(flags, stop.signal);
  const { plans, labels } = await choosePlans(flags);
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => stop.abort(new Error("Interrupted.")));

  const total = plans.length * panel.reviewers.length;
  let finished = 0;
  note(`Trying ${plural(panel.reviewers.length, "reviewer")} on ${plural(plans.length, "plan")}.`);
  const scores = await Promise.all(
    panel.reviewers.map(async (reviewer) => {
      const results = await tryReviewer(panel, reviewer, plans, (result) =>
        note(oneLine(`[${++finished}/${total}] ${reviewer.name} on ${result.name}: ${outcomeText(result)}`)),
      );
      return { reviewer: reviewer.name, ...scoreOf(results), results };
    }),
  );

  const [first, ...reviewers] = scores;
  if (flags.json) printJson({ ...first, labels, reviewers });
  else print(scoresText(scores, labels));
  if (scores.every(({ outages }) => outages === 0)) return 0;
  note("Some plans got no answer. They count as neither caught nor passed.");
  return INCOMPLETE;
}

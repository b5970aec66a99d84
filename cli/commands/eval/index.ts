import { join } from "node:path";
import { pathToFileURL } from "node:url";
import pLimit from "p-limit";
import { note, oneLine, print, printJson } from "@/cli/output/terminal";
import type { Variables } from "@/local/data-folder";
import { PACKAGE_ROOT } from "@/local/package-root";
import { type Bench, type Result, scoreOf } from "@/server/protocol/insights/trial";
import type { Reviewer } from "@/server/protocol/review/reply";
import { plural } from "@/server/protocol/text";
import type { LabelledPlan } from "@/server/protocol/wire/insights";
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

async function openBench({ reviewers }: EvalFlags, signal: AbortSignal): Promise<Bench> {
  const built: { openBench(environment: Variables, signal: AbortSignal): Bench } = await import(
    pathToFileURL(join(PACKAGE_ROOT, "dist", "eval.js")).href
  );
  const bench = built.openBench(
    { ...process.env, ...(reviewers && { COUNTERSIGN_REVIEWERS: reviewers.join(",") }) },
    signal,
  );
  if (bench.reviewers.length > 0 && reviewers?.length !== 0) return bench;
  throw new Error(
    "No reviewer is configured. Run `countersign setup`, set COUNTERSIGN_REVIEWERS, or add --reviewers.",
  );
}

async function tryReviewer(
  bench: Bench,
  reviewer: Reviewer,
  plans: LabelledPlan[],
  done: (result: Result) => void,
) {
  let outages = 0;
  const skipped = {
    verdict: null,
    cause: `not asked, after ${MOST_OUTAGES} outages in a row`,
    tokens: { input: 0, output: 0, estimated: false },
  };
  return pLimit(AT_ONCE).map(plans, async (plan): Promise<Result> => {
    const trial = outages < MOST_OUTAGES ? await bench.review(reviewer, plan) : skipped;
    outages = trial.verdict === null ? outages + 1 : 0;
    const result = { name: plan.name, label: plan.label, kind: plan.kind, flaw: plan.flaw, ...trial };
    done(result);
    return result;
  });
}

export async function evaluate(flags: EvalFlags): Promise<number> {
  // A command-line reviewer is a process of its own, which must end with this one.
  const stop = new AbortController();
  const bench = await openBench(flags, stop.signal);
  const { plans, labels } = await choosePlans(flags);
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => stop.abort(new Error("Interrupted.")));

  const total = plans.length * bench.reviewers.length;
  let finished = 0;
  note(`Trying ${plural(bench.reviewers.length, "reviewer")} on ${plural(plans.length, "plan")}.`);
  const scores = await Promise.all(
    bench.reviewers.map(async (reviewer) => {
      const results = await tryReviewer(bench, reviewer, plans, (result) =>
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

import { beginTurn } from "@/client/evidence/baseline";
import type { Checkout } from "@/client/evidence/checkout";
import type { PollOptions } from "@/client/poll";
import type { WorkView } from "@/server/features/work/wire";
import type { EvidenceCalls } from "./calls";
import { collect, type SubmitOptions, submit, takesEvidence } from "./collect";
import { requireCheckout } from "./find-checkout";
import { trackedFor } from "./known-runs";
import { notSigned, type WorkResult, workResult } from "./result";
import { closeTurn, markStarted, sendBase, takeBase } from "./start";
import { readTracked, type TrackedRun } from "./tracked-runs";

export type StartOptions = {
  /** Any folder in the checkout. The default is the current one. */
  folder?: string;
  /** Sends the code to a server on another machine, although no person has turned that on for the repository. */
  sendCode?: boolean;
};

export type FinishOptions = StartOptions &
  SubmitOptions &
  PollOptions<WorkView> & {
    /** Commands to run besides those that a person allowed. They become the run's, so pass them every time. */
    checks?: string[];
    /** What to compare with, where the work was not started in this checkout. The default is the run's base commit, or HEAD. */
    base?: string;
  };

/** A signature must never be taken for one that holds a base or a check that it does not. */
function requireHonoured(
  tracked: TrackedRun | undefined,
  work: WorkView,
  { base, checks = [] }: FinishOptions,
): void {
  const isSubmitted = work.attempts.length > 0 && !takesEvidence(work);
  if (base !== undefined && (tracked ? tracked.ref !== base : isSubmitted))
    throw new Error(`This run has its base already, so it cannot be compared with ${base}.`);
  const missing = isSubmitted && checks.find((command) => !work.checks.includes(command));
  if (missing)
    throw new Error(`This run's work was submitted without \`${missing}\`, and takes no check now.`);
}

export function signingCalls(calls: EvidenceCalls) {
  const checkoutOf = ({ folder = process.cwd(), sendCode }: StartOptions) =>
    requireCheckout(folder, calls.connection(), sendCode);

  /** Null where there is nothing to judge. */
  async function attempt(
    checkout: Checkout,
    found: WorkView,
    options: FinishOptions,
  ): Promise<WorkView | null> {
    const { id } = found;
    const ref = options.base ?? found.run.checkout?.commit ?? "HEAD";
    const known = readTracked(checkout, id);
    const tracked = markStarted(checkout, known ?? { id, ...(await takeBase(calls, checkout, ref)) });
    const work = found.base ? found : await sendBase(calls, checkout, tracked);
    const collected = await collect(checkout, tracked, work, options.checks);
    // A report may rest on documents that are stored with the run.
    const isEmpty = collected.change.files.length === 0 && !options.escalate && !work.claim;
    try {
      return isEmpty ? null : await submit(calls, checkout, work, collected, options);
    } finally {
      // Between an agent's turns, what the user edits next is still their own.
      if (known?.started && !known.baseline.turnOpen) await closeTurn(checkout, id);
    }
  }

  return {
    /** Takes the base, once the plan is approved and before the agent changes anything. A second call keeps the first. */
    async startWork(id: string, options: StartOptions = {}): Promise<WorkView> {
      const checkout = await checkoutOf(options);
      const known = readTracked(checkout, id);
      if (known?.started) return sendBase(calls, checkout, known);
      const { baseline, ...rest } = await takeBase(calls, checkout);
      return sendBase(calls, checkout, { id, ...rest, baseline: await beginTurn(checkout, baseline) });
    },

    /** Collects the change, runs the checks, and waits for the verdict. Work that is being judged is only waited for. */
    async finishWork(id: string, options: FinishOptions = {}): Promise<WorkResult> {
      const checkout = await checkoutOf(options);
      const found = await calls.getWork(id, {}, { signal: options.signal });
      requireHonoured(trackedFor(checkout, found), found, options);
      const work = takesEvidence(found) ? await attempt(checkout, found, options) : found;
      if (!work) return notSigned("nothing_changed", found);
      const { timeoutSeconds, reconnectSeconds, onWaiting, onRetry, signal } = options;
      const waiting = {
        timeoutSeconds,
        reconnectSeconds,
        onWaiting,
        ...(onRetry && { onRetry }),
        ...(signal && { signal }),
      };
      return workResult(
        calls,
        checkout,
        work.run.phase === "build" ? await calls.waitForWork(work, waiting) : work,
      );
    },
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@/server/protocol/limits";
import type { Plan } from "@/server/protocol/text";
import type { CreateRunInput } from "@/server/protocol/wire/run-inputs";
import type { RunView } from "@/server/protocol/wire/run-views";
import { type Outcome, outcomeOf } from "./outcome";
import type { RunCalls } from "./runs";
import type { CallOptions } from "./transport";

export type WaitOptions = Pick<CallOptions, "signal" | "onRetry"> & {
  /** After this long the run comes back as it stands. The default is no limit. */
  timeoutSeconds?: number;
  /** How long the server may stay away in the middle of the wait. The default is 300. */
  reconnectSeconds?: number;
  /** Called with each state of the run that is still a wait. */
  onWaiting?: (run: RunView) => void;
};

export type GateInput = Omit<CreateRunInput, "scope" | "plan" | "wait"> & { plan: Plan };

export type GateResult = {
  /** True only where the text that you sent is the approved revision. */
  approved: boolean;
  outcome: Outcome;
  /** The text to follow, which a person may have edited. Null until there is an approval. */
  approved_plan: Plan | null;
  open_findings: RunView["findings"];
  run: RunView;
};

/** A long poll does not end when a run passes from a model to a person, so a watcher asks more often. */
const WATCHING_SECONDS = 2;
const SHORTEST_POLL_MS = 100;
/** For the answer to the poll that ends at the time-out. */
const LAST_ANSWER_MS = 1000;

export function gateCalls(runs: RunCalls) {
  /** Waits, across restarts of the server, until it is the agent's turn or the run has ended. */
  async function waitForRun(start: RunView | string, options: WaitOptions = {}): Promise<RunView> {
    const { timeoutSeconds = Infinity, reconnectSeconds = 300, onWaiting, ...callOptions } = options;
    const deadline = Date.now() + timeoutSeconds * 1000;
    let run = typeof start === "string" ? await runs.getRun(start, {}, callOptions) : start;

    while (outcomeOf(run) === "waiting") {
      onWaiting?.(run);
      const askedAt = Date.now();
      const secondsLeft = (deadline - askedAt) / 1000;
      if (secondsLeft <= 0) break;
      const longest = onWaiting && run.waiting_on === "model" ? WATCHING_SECONDS : LIMITS.waitSeconds;
      try {
        run = await runs.getRun(
          run.id,
          { wait: Math.min(longest, secondsLeft) },
          { ...callOptions, retrySeconds: reconnectSeconds, deadline: deadline + LAST_ANSWER_MS },
        );
      } catch (error) {
        if (Date.now() < deadline || options.signal?.aborted) throw error;
        break;
      }
      // A server that is shutting down answers at once; do not spin on it.
      if (outcomeOf(run) === "waiting") await sleep(Math.max(0, askedAt + SHORTEST_POLL_MS - Date.now()));
    }
    return run;
  }

  /** What a run means for the holder of `plan`. */
  async function resultFor(run: RunView, plan?: Plan): Promise<GateResult> {
    const outcome = outcomeOf(run, plan);
    const open_findings = run.findings.filter(({ status }) => status === "open");
    let approved_plan = outcome === "approved" ? (plan ?? run.approved_plan) : null;
    if (outcome === "other_text_approved" && run.approved_revision !== null) {
      approved_plan = run.approved_plan ?? (await runs.getRevision(run.id, run.approved_revision)).plan;
    }
    return { approved: outcome === "approved", outcome, approved_plan, open_findings, run };
  }

  /** Submits a plan and waits for its verdict. With the same `external_id`, a later call is the next revision. */
  async function gatePlan(input: GateInput, options: WaitOptions = {}): Promise<GateResult> {
    const run = await runs.createRun(
      { ...input, scope: "plan" },
      options.signal && { signal: options.signal },
    );
    return resultFor(await waitForRun(run, options), input.plan);
  }

  return { waitForRun, resultFor, gatePlan };
}

import type { RunView } from "@/server/features/runs/wire";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import type { Plan } from "@/server/protocol/text";
import { type Outcome, outcomeOf } from "./outcome";
import { type PollOptions, poller } from "./poll";
import type { RunCalls } from "./runs";

export type WaitOptions = PollOptions<RunView>;

export type GateInput = Omit<CreateRunInput, "scope" | "plan" | "wait"> & {
  plan: Plan;
  /** With `full` and an anchor or a request, the run goes on to its build. The default is `plan`, which ends at approval. */
  scope?: "plan" | "full";
};

export type GateResult = {
  /** True only where the text that you sent is the approved revision. */
  approved: boolean;
  outcome: Outcome;
  /** The text to follow, which a person may have edited. Null until there is an approval. */
  approved_plan: Plan | null;
  open_findings: RunView["findings"];
  run: RunView;
};

export function gateCalls(runs: RunCalls) {
  /** Waits, across restarts of the server, until it is the agent's turn or the run has ended. */
  const waitForRun = poller<RunView>({
    read: runs.getRun,
    isWaiting: (run) => outcomeOf(run) === "waiting",
    waitsOnModel: ({ waiting_on }) => waiting_on === "model",
  });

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
      { ...input, scope: input.scope ?? "plan" },
      options.signal && { signal: options.signal },
    );
    return resultFor(await waitForRun(run, options), input.plan);
  }

  return { waitForRun, resultFor, gatePlan };
}

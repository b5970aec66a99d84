import { hasCode } from "@/client/error";
import { readChange } from "@/client/evidence/change";
import { type Checkout, currentBranch } from "@/client/evidence/checkout";
import { maskSecrets } from "@/client/evidence/mask";
import { runChecks } from "@/client/evidence/run-checks";
import type { WorkView } from "@/server/features/work/wire";
import { LIMITS } from "@/server/protocol/limits";
import type { AuthorInput } from "@/server/protocol/run/inputs";
import { clip } from "@/server/protocol/text";
import type { CheckResult, Evidence, Sign } from "@/server/protocol/work/evidence";
import { changeDigest, checksToPass, standingFailure, termsOf } from "@/server/protocol/work/terms";
import { readAllowances, requireNoSecret } from "./allowances";
import type { EvidenceCalls } from "./calls";
import { knownRuns } from "./known-runs";
import { saveTracked, type TrackedRun } from "./tracked-runs";

/** The change as it is now. No check has run yet. */
export type Collected = {
  tracked: TrackedRun;
  change: Omit<Evidence, "checks">;
  /** All that a person or the caller allows here and now. Nothing else is run, whatever the server lists. */
  allowed: string[];
  terms: string;
  /** It has failed as it is, and will not be judged again. */
  isRepeat: boolean;
};

export const takesEvidence = ({ run }: Pick<WorkView, "run">) =>
  run.phase === "build" && run.waiting_on === "agent";

export async function collect(
  checkout: Checkout,
  tracked: TrackedRun,
  work: WorkView,
  added: string[] = [],
): Promise<Collected> {
  requireNoSecret(added);
  const allowed = [...readAllowances(checkout).checks, ...added];
  const { baseline, change } = await readChange(checkout, tracked.baseline, checksToPass(work, allowed));
  const terms = termsOf(work, changeDigest(change), allowed);
  return {
    tracked: saveTracked(checkout, { ...tracked, baseline, handed_on: false }),
    ...{ change, allowed, terms },
    isRepeat: standingFailure({ ...work, directions: work.run.directions }, terms) !== undefined,
  };
}

export type SubmitOptions = {
  /** The agent's closing message. It is a claim, and proves nothing. */
  message?: string;
  /** Who did the work, where that may not be the run's author. */
  author?: AuthorInput;
  /** Parks the run with the evidence, for this reason. */
  escalate?: string;
  /** The time, as from Date.now(), by which the checks must be over. */
  deadline?: number;
  signal?: AbortSignal;
  onCheck?(command: string): void;
};

const LONGEST_MESSAGE = 100_000;

/** Runs the checks, and sends the evidence. */
export async function submit(
  calls: EvidenceCalls,
  checkout: Checkout,
  work: WorkView,
  { tracked, change, allowed, isRepeat }: Collected,
  { message, author, escalate, deadline, signal, onCheck }: SubmitOptions,
): Promise<WorkView> {
  const needed = isRepeat && !escalate ? [] : checksToPass(work, allowed);
  const forbidden = needed.filter((command) => !allowed.includes(command));
  // Without one of them nothing is signed, so the others need not be waited for.
  const commands =
    forbidden.length > 0 && !escalate ? [] : needed.filter((command) => allowed.includes(command));
  const { seconds } = readAllowances(checkout);
  const ran = await runChecks(checkout, tracked.baseline, commands, {
    seconds,
    deadline,
    signal,
    onStart: onCheck,
  });
  saveTracked(checkout, { ...tracked, baseline: ran.baseline });
  signal?.throwIfAborted();

  const [others, branch] = await Promise.all([otherRuns(calls, checkout, tracked), currentBranch(checkout)]);
  const signs = [...others, ...change.signs].slice(0, LIMITS.signs);
  const evidence = { ...change, signs, checks: [...forbidden.map(notAllowed), ...ran.checks] };
  const body = {
    evidence,
    author,
    branch,
    message: message && clip(maskSecrets(message), LONGEST_MESSAGE),
    escalate: escalate && maskSecrets(escalate).slice(0, LIMITS.noteCharacters),
  };
  return sendEvidence(calls, work, body, signal);
}

export async function sendEvidence(
  calls: EvidenceCalls,
  work: WorkView,
  body: Omit<Parameters<EvidenceCalls["submitEvidence"]>[1], "attempt">,
  signal?: AbortSignal,
): Promise<WorkView> {
  try {
    return await calls.submitEvidence(
      work.id,
      { ...body, attempt: work.attempt },
      { signal, retrySeconds: 30 },
    );
  } catch (error) {
    // While the checks ran, a person may have decided, or another copy of the caller may have been first.
    const now = hasCode(error, "stale", "not_allowed") && (await calls.getWork(work.id));
    if (now && (now.attempt !== work.attempt || !takesEvidence(now))) return now;
    throw error;
  }
}

function notAllowed(command: string): CheckResult {
  const output =
    "It is not allowed in this repository. Allow it with `countersign checks add`, or have a person waive it.";
  return { command, outcome: "not_started", exit_code: null, duration_ms: 0, output, changed_files: [] };
}

async function otherRuns(calls: EvidenceCalls, checkout: Checkout, { id }: TrackedRun): Promise<Sign[]> {
  const open = (await knownRuns(calls, checkout)).filter(
    ({ open, tracked }) => open && tracked.started && tracked.id !== id,
  );
  if (open.length === 0) return [];
  const ids = open.slice(0, 10).map(({ tracked }) => tracked.id);
  const detail = `Another run is open in the same checkout (${ids.join(", ")}), so some of this change may be its work.`;
  return [{ kind: "other_run", path: null, detail }];
}

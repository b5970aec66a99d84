import { type KnownAttempt, wasSigned } from "@/client/coverage/attempts";
import { isCovered } from "@/client/coverage/chains";
import { CoverFinder } from "@/client/coverage/cover-finder";
import { readCoverage } from "@/client/coverage/coverage";
import type { Range } from "@/client/coverage/range";
import { type Checkout, describeCheckout } from "@/client/evidence/checkout";
import { maskSecrets } from "@/client/evidence/mask";
import { type Client, type Coverage, hasEnded, type WorkView } from "@/client/index";
import { sendEvidence, takesEvidence } from "@/client/signing/collect";
import { sha256 } from "@/server/protocol/digest";
import { headline } from "@/server/protocol/text";
import type { CheckResult } from "@/server/protocol/work/evidence";
import { checksToPass } from "@/server/protocol/work/terms";
import { type CheckResults, describeCommit } from "./commit-evidence";
import { type EarlierRuns, findEarlierRuns } from "./earlier-runs";

export type PullRequest = { url: string; branch: string | null; description: string; author?: string };

export type Job = {
  client: Client;
  checkout: Checkout;
  /** Of the commit that is checked out. */
  range: Range;
  pullRequest: PullRequest;
  checks: string[];
  /** Called once at most, and only where the change is to be judged. */
  runChecks(): Promise<CheckResults>;
  /** How long to wait for the validator. A person is not waited for. */
  timeoutSeconds: number;
};

export type Validation = {
  coverage: Coverage;
  /** The run that judged the change, or that holds it up. */
  work: WorkView | null;
  /** Nothing is sent while one fails: a person mends it, and that needs no bound and no alarm. */
  failed_checks: CheckResult[];
};

/** Attempts that, with signed work, are this very change, and that were refused or have no answer yet. */
async function verdictsAgainst(finder: CoverFinder): Promise<KnownAttempt[]> {
  const isAgainst = (attempt: KnownAttempt) => attempt.standing !== "unsigned" && !wasSigned(attempt);
  const signed = await finder.cover(wasSigned);
  if (isCovered(signed)) {
    // Those signatures do not count here, and the change may have been judged again since.
    const isLater = (attempt: KnownAttempt) =>
      signed.works.every(({ decided_at }) => attempt.decided_at > decided_at);
    const again = await finder.cover((attempt) => isAgainst(attempt) && isLater(attempt));
    return isCovered(again) ? again.works : [];
  }
  const judged = await finder.cover((attempt) => isAgainst(attempt) || wasSigned(attempt));
  return isCovered(judged) ? judged.works.filter(isAgainst) : [];
}

/** An open run that must have its say first: one in which a person can sign this change, or the pull request's own. */
async function runInTheWay(client: Client, against: KnownAttempt[], last: WorkView | undefined) {
  for (const { run_id, attempt } of against) {
    const work = await client.getWork(run_id);
    if (!hasEnded(work.run) && work.attempts.at(-1)?.attempt === attempt) return work;
  }
  return last && !hasEnded(last.run) && !takesEvidence(last) ? last : undefined;
}

async function startRun({ client, checkout, range, pullRequest }: Job, { planned, author }: EarlierRuns) {
  const place = { ...(await describeCheckout(checkout)), branch: pullRequest.branch, commit: range.base };
  const request = maskSecrets(pullRequest.description);
  const run = await client.createRun({
    ...(planned
      ? { scope: "full", plan_of: planned.id }
      : { scope: "tasks", request, title: headline(request) }),
    author: pullRequest.author ? { model: pullRequest.author } : author,
    external_id: externalId(pullRequest),
    pull_request: pullRequest.url,
    checkout: place,
  });
  return { id: run.id, base: { ...place, tree: range.baseTree } };
}

const externalId = ({ url }: PullRequest) => `pull request ${url}`;

/** `last` is the pull request's newest run. */
async function submit(job: Job, finder: CoverFinder, against: KnownAttempt[], last: WorkView | undefined) {
  const { client, checkout, range, pullRequest } = job;
  const own = last && !hasEnded(last.run) ? last : undefined;
  const dropped = own && checksToPass(own).find((command) => !job.checks.includes(command));
  if (dropped)
    throw new Error(
      `This pull request's run has the check \`${dropped}\`. Name it again, or have a person waive it: ${own.run.url}`,
    );
  // All is read before any of the change's own code runs.
  const change = await describeCommit(checkout, range, job.checks);
  const isBaseBranch = [range.baseName, range.baseName.replace(/^[^/]+\//, "")].includes(
    pullRequest.branch ?? "",
  );
  const earlier = await findEarlierRuns(client, finder, {
    branch: isBaseBranch ? null : pullRequest.branch,
    own: own?.id,
  });
  const { checks } = await job.runChecks();
  const failed = checks.filter(({ outcome }) => outcome !== "passed");
  if (failed.length > 0) return failed;

  const { id, base } = await startRun(job, earlier);
  // A plan whose approval cannot be carried over is reviewed again.
  const found = await client.waitForValidator(await client.getWork(id), {
    timeoutSeconds: job.timeoutSeconds,
  });
  if (!takesEvidence(found)) return found;
  // To stop a run, or to leave it for a day, buys no fresh attempts.
  const carried = last?.run.status === "stopped" ? last.carried + last.attempts_spent : 0;
  const work = found.base ? found : await client.setBase(id, { base, carried });
  const text = maskSecrets(pullRequest.description);
  // Only a change that differs gets this far, so a new description alone earns no new verdict.
  if (work.run.scope === "tasks" && text !== work.run.request)
    await client.addDirection(id, { text, key: sha256(text) });

  const [same] = against;
  const objection = same
    ? `This same change was judged in run ${same.run_id}. ${same.reason}`
    : earlier.objection;
  const files = change.files.map((file) => ({ ...file, inherited: earlier.isInherited(file.path) }));
  return sendEvidence(client, work, {
    evidence: { ...change, files, checks },
    message: "The pull request's check collected this. No agent has reported.",
    author: { model: pullRequest.author, family: earlier.author?.family },
    inherits: earlier.inherits,
    owners_from: earlier.owned,
    person_signs: objection && headline(objection, 1000),
  });
}

/** Has a pull request's whole change judged, unless signed work covers it or a verdict on it stands. */
export async function validateChange(job: Job): Promise<Validation> {
  const { client, checkout, range, checks, timeoutSeconds } = job;
  let [work, isSent]: [WorkView | null, boolean] = [null, false];
  for (let waits = 0; ; waits++) {
    const finder = new CoverFinder(checkout, range, client.attemptSource);
    const coverage = await readCoverage(finder, checks);
    if (coverage.signed || isSent) return { coverage, work, failed_checks: [] };

    const newest = await client.findRun(externalId(job.pullRequest));
    const last = newest && (await client.getWork(newest.id));
    const against = await verdictsAgainst(finder);
    const other = await runInTheWay(client, against, last);
    if (other && (other.run.waiting_on !== "model" || waits > 0))
      return { coverage, work: other, failed_checks: [] };

    const next = other ?? (await submit(job, finder, against, last));
    if (Array.isArray(next)) return { coverage, work: null, failed_checks: next };
    isSent = !other;
    work = await client.waitForValidator(next, { timeoutSeconds });
  }
}

import pLimit from "p-limit";
import type { KnownAttempt } from "@/client/coverage/attempts";
import type { CoverFinder } from "@/client/coverage/cover-finder";
import { sameRepository } from "@/client/coverage/same-repository";
import type { Checkout } from "@/client/evidence/checkout";
import type { Client, RunSummary, WorkView } from "@/client/index";
import { LIMITS } from "@/server/protocol/limits";
import { hasApprovedPlan } from "@/server/protocol/run/state";
import type { FileChange } from "@/server/protocol/work/evidence";
import { workSharedWith } from "./shares-work";

/** What has happened to a change before CI sees it. */
export type EarlierRuns = {
  /** The run whose approved plan it is held to. */
  planned: RunSummary | undefined;
  /** Those whose requests, owners and refusals come along. */
  inherits: string[];
  /** The files that those runs speak for. */
  isInherited(path: string): boolean;
  /** Why a model's pass is not enough. */
  objection: string | undefined;
  author: RunSummary["author"] | undefined;
};

/** A branch's name gets used again. */
const BRANCH_DAYS = 30;
const CALLS_AT_ONCE = 8;

/** For each run whose work the change holds, its newest such attempt. Newest first. */
async function heldAttempts(finder: CoverFinder, files: FileChange[]): Promise<KnownAttempt[]> {
  await finder.lookBack();
  const { attempts } = finder;
  const isShared = workSharedWith(files);
  const shared = await pLimit(CALLS_AT_ONCE).map(attempts.all, async (attempt) =>
    isShared(await attempts.filesOf(attempt)) ? attempt : [],
  );
  return shared
    .flat()
    .filter(({ run_id }, index, all) => all.findIndex((other) => other.run_id === run_id) === index);
}

/** Newest first. `work` is there for a run that could have had any. */
async function branchRuns(client: Client, checkout: Checkout, branch: string) {
  const placeOf = (run: RunSummary) => run.checkout ?? run.planned_in;
  const { items } = await client.listRuns({ branch, limit: 100 });
  const isHere = await sameRepository(
    checkout,
    items.flatMap((run) => placeOf(run) ?? []),
  );
  const runs = items.filter((run) => {
    const place = placeOf(run);
    return (
      place &&
      isHere(place) &&
      !run.imported &&
      Date.now() - Date.parse(run.updated_at) < BRANCH_DAYS * 86_400_000
    );
  });
  return pLimit(CALLS_AT_ONCE).map(
    runs,
    async (run): Promise<{ run: RunSummary; work?: WorkView }> => ({
      run,
      ...(run.checkout && run.progress !== "signed" && { work: await client.getWork(run.id) }),
    }),
  );
}

/** `own` is the pull request's open run, whose own history the server knows. */
export async function findEarlierRuns(
  client: Client,
  checkout: Checkout,
  finder: CoverFinder,
  { files, branch, own }: { files: FileChange[]; branch: string | null; own: string | undefined },
): Promise<EarlierRuns> {
  const [attempts, all] = await Promise.all([
    heldAttempts(finder, files),
    branch ? branchRuns(client, checkout, branch) : [],
  ]);
  const held = attempts.filter(({ run_id }) => run_id !== own);
  const onBranch = all.filter(({ run }) => run.id !== own);
  const heldRuns = await pLimit(CALLS_AT_ONCE).map(held, ({ run_id }) => client.getRun(run_id));

  const hasOwnPlan = (run: RunSummary) => run.revision > 0 && !run.pull_request;
  const unbuilt = onBranch.flatMap(({ run, work }) =>
    hasOwnPlan(run) && run.progress !== "signed" && !work?.attempts.length ? run : [],
  );
  const planned = heldRuns.find(hasOwnPlan) ?? unbuilt[0];
  const plans = unbuilt.filter(hasApprovedPlan);
  const refused = onBranch.flatMap(({ run, work }) => (work?.refused ? { ...run, by: work.refused.by } : []));
  const stopped = held.filter(({ standing }) => ["revoked", "refused", "waiting"].includes(standing));

  // A revocation must reach this run, so signed work keeps its place where the list is cut.
  const named = [...stopped, ...held.filter(({ signers }) => signers.length > 0), ...held].map(
    ({ run_id }) => run_id,
  );
  const inherits = [...new Set([...refused.map(({ id }) => id), ...named, ...plans.map(({ id }) => id)])];
  const objections = [
    ...stopped.map(({ run_id, reason }) => `It holds the work of run ${run_id}. ${reason}`),
    ...refused.map(({ id, by }) => `${by.name} refused this branch's work in run ${id}.`),
    planned && !hasApprovedPlan(planned) && `Its plan, in run ${planned.id}, is not approved.`,
    (!finder.attempts.complete || inherits.length > LIMITS.inheritedRuns) &&
      "It has more earlier work than can be looked through.",
  ];
  const paths = new Set(held.flatMap(({ steps }) => steps.map(({ path }) => path)));
  return {
    planned: planned && hasApprovedPlan(planned) ? planned : undefined,
    inherits: inherits.slice(0, LIMITS.inheritedRuns),
    isInherited: (path) => paths.has(path) || plans.some(({ id }) => id !== planned?.id),
    objection: objections.find((objection) => typeof objection === "string"),
    author: [...heldRuns, ...unbuilt].find(({ author }) => author.family)?.author,
  };
}

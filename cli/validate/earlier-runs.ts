import pLimit from "p-limit";
import type { CoverFinder } from "@/client/coverage/cover-finder";
import { CALLS_AT_ONCE, type Held, heldAmong, refusedWork } from "@/client/coverage/held-work";
import { sameRepository } from "@/client/coverage/same-repository";
import type { Checkout } from "@/client/evidence/checkout";
import type { Client, RunSummary, WorkView } from "@/client/index";
import { LIMITS } from "@/server/protocol/limits";
import { hasApprovedPlan } from "@/server/protocol/run/state";

/** What has happened to a change before CI sees it. */
export type EarlierRuns = {
  /** The run whose approved plan it is held to. */
  planned: RunSummary | undefined;
  /** Those whose requests, owners and refusals come along. */
  inherits: string[];
  /** Those whose owners' agents may have done it, though little of their work is left. */
  owned: string[];
  /** The files that those runs speak for. */
  isInherited(path: string): boolean;
  /** Why a model's pass is not enough. */
  objection: string | undefined;
  author: RunSummary["author"] | undefined;
};

/** A branch's name gets used again. */
const BRANCH_DAYS = 30;
const BRANCH_RUNS = 100;

/** Newest first. `work` is there for a run that could have had any. */
async function branchRuns(client: Client, checkout: Checkout, branch: string) {
  const placeOf = (run: RunSummary) => run.checkout ?? run.planned_in;
  const { items } = await client.listRuns({ branch, limit: BRANCH_RUNS });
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
  finder: CoverFinder,
  { branch, own }: { branch: string | null; own: string | undefined },
): Promise<EarlierRuns> {
  await finder.lookBack();
  const [held, refusals, onBranch] = await Promise.all([
    heldAmong(
      finder,
      finder.attempts.all.filter(({ run_id }) => run_id !== own),
    ),
    refusedWork(finder),
    branch ? branchRuns(client, finder.checkout, branch) : [],
  ]);
  const idsOf = (some: Held[]) => [...new Set(some.map(({ attempt }) => attempt.run_id))];
  // To share one file with a colleague's run does not make it this change's.
  const ours = idsOf(held.filter(({ most }) => most)).slice(0, LIMITS.inheritedRuns);
  const ourRuns = await pLimit(CALLS_AT_ONCE).map(ours, (id) => client.getRun(id));

  const hasOwnPlan = (run: RunSummary) => run.revision > 0 && !run.pull_request;
  const unbuilt = onBranch.flatMap(({ run, work }) =>
    hasOwnPlan(run) && run.progress !== "signed" && !work?.attempts.length ? run : [],
  );
  const newest = [ourRuns.find(hasOwnPlan), unbuilt[0]].filter((run) => run !== undefined);
  const planned = newest.find(hasApprovedPlan);
  const plans = unbuilt.filter(hasApprovedPlan);
  const refused = onBranch.flatMap(({ run, work }) =>
    work?.refused && run.id !== own ? { ...run, by: work.refused.by } : [],
  );
  const stopped = [...refusals, ...held.filter(({ attempt }) => attempt.standing === "waiting")];

  const objections = [
    ...stopped.map(({ attempt }) => `It holds the work of run ${attempt.run_id}. ${attempt.reason}`),
    ...refused.map(({ id, by }) => `${by.name} refused this branch's work in run ${id}.`),
    ...newest.flatMap((run) => (hasApprovedPlan(run) ? [] : `Its plan, in run ${run.id}, is not approved.`)),
    ...(finder.attempts.complete ? [] : ["It has more earlier work than can be looked through."]),
  ];
  const inherits = new Set([
    ...idsOf(stopped),
    ...refused.map(({ id }) => id),
    ...ours,
    ...plans.map(({ id }) => id),
  ]);
  inherits.delete(own ?? "");
  const paths = new Set(held.flatMap(({ attempt, paths }) => (inherits.has(attempt.run_id) ? paths : [])));
  const authors = [
    ...new Map([...ourRuns, ...unbuilt].map(({ author }) => [author.family, author])).values(),
  ].filter(({ family }) => family);
  return {
    planned,
    inherits: [...inherits].slice(0, LIMITS.inheritedRuns),
    owned: [...new Set([...ours, ...onBranch.flatMap(({ run }) => (run.owner ? run.id : []))])].slice(
      0,
      LIMITS.ownersFrom,
    ),
    isInherited: (path) => paths.has(path) || plans.some(({ id }) => id !== planned?.id),
    objection: objections[0],
    author: authors[0] && { ...authors[0], family: authors.map(({ family }) => family).join("+") },
  };
}

import type { Version } from "@/client/evidence/trees";
import { groupBy } from "@/server/protocol/group-by";

// What coverage means, with no git and no server. Every "yes" comes from here.

export type Step = { path: string; before: Version; after: Version };
export type Signed = { steps: Step[]; created_at: string };

/** A file on a branch: its version there, and that in the commit which the branch starts from. */
export type FileState = { path: string; base: Version; version: Version };
/** Git's merge has shown that `to` is `from` on a newer base, and nothing more. */
export type Rebase = { from: FileState; to: FileState };

/** A way from `state` to some goal. `by` made its first move, unless that is a rebase. */
export type Route<Work> = { state: FileState; by?: Work; next?: Route<Work> };

export const versionName = (path: string, version: Version) => `${version} ${path}`;
export const stateName = ({ path, base, version }: FileState) => `${base} ${versionName(path, version)}`;
export const goalOf = ({ path, before, after }: Step): FileState => ({ path, base: before, version: after });

export function worksOn<Work>(route: Route<Work> | undefined): Work[] {
  const works: Work[] = [];
  for (let move = route; move; move = move.next) if (move.by) works.push(move.by);
  return works;
}

export class Chains<Work extends Signed> {
  private readonly steps: Map<string, { step: Step; work: Work }[]>;
  private readonly starts: Map<string, { step: Step; work: Work }[]>;
  private readonly rebases: Map<string, Rebase[]>;

  /** Of two works that would do, the earlier in the list is taken. */
  constructor(works: Work[], rebases: Rebase[]) {
    const steps = works.flatMap((work) => work.steps.map((step) => ({ step, work })));
    this.steps = groupBy(steps, ({ step }) => versionName(step.path, step.after));
    this.starts = groupBy(steps, ({ step }) => versionName(step.path, step.before));
    this.rebases = groupBy(rebases, ({ to }) => stateName(to));
  }

  stepsFrom(path: string, version: Version): { step: Step; work: Work }[] {
    return this.starts.get(versionName(path, version)) ?? [];
  }

  leadsTo(path: string, version: Version): boolean {
    return this.steps.has(versionName(path, version));
  }

  /** From every state that leads to the goal, the nearest first. */
  routesTo(goal: FileState): Route<Work>[] {
    const routes = new Map<string, Route<Work>>([[stateName(goal), { state: goal }]]);
    for (const next of routes.values()) {
      const { path, base, version } = next.state;
      const moves = [
        ...(this.steps.get(versionName(path, version)) ?? []).map(({ step, work }) => ({
          state: { path, base, version: step.before },
          by: work,
        })),
        ...(this.rebases.get(stateName(next.state)) ?? []).map(({ from }) => ({ state: from })),
      ];
      for (const move of moves)
        if (!routes.has(stateName(move.state))) routes.set(stateName(move.state), { ...move, next });
    }
    return [...routes.values()];
  }

  /** An unbroken chain from the file's base. */
  chainTo(goal: FileState): Route<Work> | undefined {
    return this.routesTo(goal).find(({ state }) => state.version === state.base);
  }

  chainOf(change: Step): Route<Work> | undefined {
    return this.chainTo(goalOf(change));
  }
}

export type Cover<Work> = {
  works: Work[];
  /** Changes with no chain. */
  unchained: Step[];
  /** Steps of those works that are not in the result. The rest of such a work was not judged without them. */
  leftOut: { work: Work; step: Step }[];
};

export const isCovered = ({ unchained, leftOut }: Cover<unknown>) => unchained.length + leftOut.length === 0;

/** `kept` gives the version of a file that has not changed. */
export type Change = { steps: Step[]; kept(path: string): Version };

function coverOnce<Work extends Signed>(
  { steps, kept }: Change,
  all: Work[],
  rebases: Rebase[],
): Cover<Work> {
  const chains = new Chains(all, rebases);
  const unchained: Step[] = [];
  /** For each work that is needed, the paths on whose chain it lies. */
  const needed = new Map<Work, Set<string>>();
  const need = (work: Work) => needed.get(work) ?? needed.set(work, new Set()).get(work);
  for (const change of steps) {
    const chain = chains.chainOf(change);
    if (!chain) unchained.push(change);
    for (let move = chain; move; move = move.next) if (move.by) need(move.by)?.add(move.state.path);
  }

  const changes = new Map(steps.map((step) => [step.path, goalOf(step)]));
  const leftOut: Cover<Work>["leftOut"] = [];
  // The map grows as it is read: a work that carries another's step on, or takes it back, must be whole too.
  for (const [work, chained] of needed) {
    const others = work.steps.filter(({ path }) => !chained.has(path));
    if (others.length === 0) continue;
    const later = new Chains(
      all.filter(({ created_at }) => created_at > work.created_at),
      rebases,
    );
    for (const step of others) {
      const { path, before, after } = step;
      const at = (version: Version) => ({ path, base: version, version });
      const route = [changes.get(path) ?? at(kept(path)), at(before)]
        .flatMap((goal) => later.routesTo(goal))
        .find(({ state }) => state.path === path && state.version === after);
      if (!route) leftOut.push({ work, step });
      worksOn(route).forEach(need);
    }
  }
  return { works: [...needed.keys()], unchained, leftOut };
}

/** A cover in which every work is whole. Where there is none, the faults of the first that was tried. */
export function cover<Work extends Signed>(change: Change, works: Work[], rebases: Rebase[]): Cover<Work> {
  const first = coverOnce(change, works, rebases);
  let [last, rest] = [first, works];
  while (last.unchained.length === 0 && last.leftOut.length > 0) {
    const partial = new Set(last.leftOut.map(({ work }) => work));
    rest = rest.filter((work) => !partial.has(work));
    last = coverOnce(change, rest, rebases);
  }
  return isCovered(last) ? last : first;
}

import type { Roster, SubAgent, ToolUse } from "./roster";

/** Between a call and the sub-agent's first word. A call that was refused is followed by none. */
const STARTING_MS = 5000;

/** From its parent up. A log may say anything, so a circle ends it. */
export function ancestorsOf(one: SubAgent): SubAgent[] {
  const line = new Set<SubAgent>();
  for (let above = one.parent; above && above !== one && !line.has(above); above = above.parent)
    line.add(above);
  return [...line];
}

export const isWithin = (one: SubAgent | null | undefined, top: SubAgent) =>
  one === top || Boolean(one && ancestorsOf(one).includes(top));

export function isAtWork({ state, launch }: SubAgent, now: number): boolean {
  return state === "launched" ? now - (launch?.at ?? 0) < STARTING_MS : state !== "let_go";
}

/**
 * Agents work side by side in one folder, so a changed file is a sub-agent's if it, or one below it, edited that file.
 * What no edit names came from a command, and is its own only if nobody else may have run one meanwhile.
 */
export function filesOf(one: SubAgent, { all, tools }: Roster) {
  const members = all.filter((each) => isWithin(each, one));
  const above = ancestorsOf(one);
  const isBeside = (other: SubAgent | null | undefined): other is SubAgent =>
    Boolean(other && !members.includes(other) && !above.includes(other) && !other.base?.worktree) &&
    (other?.state !== "let_go" || (other.end?.position ?? 0) > one.since);
  const mine = tools.filter(({ user }) => isWithin(user, one));
  const theirs = tools.filter(
    ({ user, position }) =>
      !isWithin(user, one) && !user?.base?.worktree && (position > one.since || isBeside(user)),
  );
  const ranCommand = (uses: ToolUse[]) => uses.some(({ paths }) => paths.length === 0);
  const isUnseen = ({ launch }: SubAgent) => launch?.unseen;
  return {
    own: [...mine.flatMap(({ paths }) => paths), ...members.flatMap(({ owned }) => owned)],
    others: theirs.flatMap(({ paths, position }) => (position > one.since ? paths : [])),
    ownsRest:
      (ranCommand(mine) || members.some(isUnseen)) &&
      !ranCommand(theirs) &&
      !all.filter(isBeside).some(isUnseen),
  };
}

/** Enough is known to put it in its place in the tree. */
export const isPlaced = ({ launch, agent, parent }: SubAgent) =>
  Boolean(launch && parent !== null && (agent || !launch.needsStart));

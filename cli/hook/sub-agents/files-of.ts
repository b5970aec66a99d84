import type { Roster, SubAgent, ToolUse } from "./sub-agent";
import { ancestorsOf, isWithin } from "./sub-agent";

/**
 * Agents work side by side in one folder, so a changed file is a sub-agent's if it, or one below it, edited that file.
 * What no edit names came from a command, and is its own only if nobody else may have run one meanwhile.
 */
export function filesOf(one: SubAgent, { all, tools }: Roster) {
  const members = all.filter((each) => isWithin(each, one));
  const above = ancestorsOf(one);
  // Where the main agent works is not known, so it may be anywhere.
  const sharesFolder = (other: ToolUse["user"]) =>
    !other || other.base?.worktree?.root === one.base?.worktree?.root;
  const isRival = (other: ToolUse["user"]) => !isWithin(other, one) && sharesFolder(other);
  const wasAtWork = (other: ToolUse["user"]) =>
    other && !above.includes(other) && (other.state !== "let_go" || (other.end?.position ?? 0) > one.since);
  const mine = tools.filter(({ user }) => isWithin(user, one));
  const theirs = tools.filter(
    ({ user, position, background }) =>
      isRival(user) && (position > one.since || background || wasAtWork(user)),
  );
  const ranCommand = (uses: ToolUse[]) => uses.some(({ paths }) => paths.length === 0);
  const isUnseen = ({ launch }: SubAgent) => launch?.unseen;
  const ranAlone =
    (ranCommand(mine) || members.some(isUnseen)) &&
    !ranCommand(theirs) &&
    !all.some((other) => isUnseen(other) && isRival(other) && wasAtWork(other));
  return {
    own: [...mine.flatMap(({ paths }) => paths), ...members.flatMap(({ owned }) => owned)],
    others: theirs.flatMap(({ paths, position }) => (position > one.since ? paths : [])),
    // With no snapshot from its start, what was there before cannot be told apart.
    ownsRest: Boolean(one.base && (one.base.worktree?.isOwn || ranAlone)),
  };
}

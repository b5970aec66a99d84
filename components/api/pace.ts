import type { Changes } from "./query-client";

const STEP_MS = 150;
const LONGEST_PAUSE_MS = 600;

/**
 * Passes a change on at once. While more keep coming, they are gathered into rounds, with a pause that grows:
 * nobody reads a page that is drawn again ten times a second, and each round costs requests and memory.
 */
export function paced(apply: (changes: Changes) => void): (changes: Changes) => void {
  let gathered: Changes | undefined;
  let pauseMs = 0;

  function round() {
    const changes = gathered;
    gathered = undefined;
    pauseMs = changes ? Math.min(pauseMs + STEP_MS, LONGEST_PAUSE_MS) : 0;
    if (!changes) return;
    setTimeout(round, pauseMs);
    apply(changes);
  }

  return ({ run_ids, inbox }) => {
    gathered = {
      run_ids: [...new Set([...(gathered?.run_ids ?? []), ...run_ids])],
      inbox: inbox || Boolean(gathered?.inbox),
    };
    if (pauseMs === 0) round();
  };
}

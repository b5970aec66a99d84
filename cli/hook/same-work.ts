import type { Run } from "@/client/index";
import { CONTINUED_TURN } from "./agent";

const PHRASE_LENGTH = 12;
const COMPARED_CHARACTERS = 40_000;
/** Real plans' revisions share over 0.7 of their phrases, and unrelated plans under 0.1. */
const SHARED_BY_REVISIONS = 0.25;

/** Runs of characters and not words, so that it works in any script. */
function phrases(plan: string): Set<string> {
  const text = plan.slice(0, COMPARED_CHARACTERS).toLowerCase().replace(/\s+/g, " ").trim();
  const length = Math.max(1, text.length - PHRASE_LENGTH + 1);
  return new Set(Array.from({ length }, (_, start) => text.slice(start, start + PHRASE_LENGTH)));
}

export function looksLikeRevision(earlier: string, later: string): boolean {
  const [before, after] = [phrases(earlier), phrases(later)];
  const shared = [...before].filter((phrase) => after.has(phrase)).length;
  return shared / Math.min(before.size, after.size) >= SHARED_BY_REVISIONS;
}

/**
 * Whether a wholly different plan may leave this run behind. Rewriting everything must not free an agent
 * from the cap or from a person's refusal, so it takes the user's having spoken since. Where the agent does
 * not tell, only a run that is stuck waiting, and that no person has refused, itself or
 * in a run that it follows, lets go.
 */
export function mayStartNewRun(run: Run, lastTurn: string | undefined, turn: string | undefined): boolean {
  if (turn === CONTINUED_TURN) return false;
  if (turn && lastTurn) return turn !== lastTurn;
  return run.waiting_on === "person" && !run.person_required;
}

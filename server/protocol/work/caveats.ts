import type { Attempt, Work } from "./records";

type Terms = Pick<Work, "checks" | "waivers" | "item_waivers">;

/** `phrase` follows the word "signed". */
type Caveat = { phrase: string; detail: string; applies: (attempt: Attempt, terms: Terms) => boolean };

const CAVEATS: Caveat[] = [
  {
    phrase: "with nothing changed",
    detail: "No file differs from the base, so it covers no code.",
    applies: ({ files }) => files === 0,
  },
  {
    phrase: "despite a failed check",
    detail: "A person signed the observed change all the same.",
    applies: ({ failed_checks }) => failed_checks,
  },
  {
    phrase: "with a check waived",
    detail: "The change was observed, but it did not have to pass every check.",
    applies: (_, { waivers }) => waivers.length > 0,
  },
  {
    phrase: "with no checks",
    detail: "The change was observed, but nothing was run.",
    applies: (_, { checks }) => checks.length === 0,
  },
  {
    phrase: "although unfinished",
    detail: "The agent did not call it done, so some checks may not have run.",
    applies: ({ unfinished }) => unfinished,
  },
  {
    phrase: "with a failure overruled",
    detail: "It had been sent back, and a person signed it all the same.",
    applies: ({ verdicts }) => verdicts.some(({ outcome }) => outcome === "failed"),
  },
  {
    phrase: "with an item waived",
    detail: "Its checks passed. A person waived a part of its checklist.",
    applies: (_, { item_waivers }) => item_waivers.length > 0,
  },
  {
    phrase: "with files left out",
    detail: "Some changed files were beyond the limit, and it does not cover them.",
    applies: ({ files_left_out }) => files_left_out > 0,
  },
];

/** Why the signature on `attempt` says less than "done as asked, and the checks pass". The gravest is first. */
export function caveatsOf(attempt: Attempt, terms: Terms): Caveat[] {
  return CAVEATS.filter(({ applies }) => applies(attempt, terms));
}

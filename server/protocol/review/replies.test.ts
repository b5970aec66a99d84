import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { reviewPrompt } from "./prompt";
import { readReview } from "./read-verdict";

const plan = "1. Copy the rows.\n2. Swap the tables.";
const PROMPT = reviewPrompt({ anchor: null, conventions: "", plan, attachments: [], findings: [] }).join("");

function repliesIn(file: string): [name: string, reply: string][] {
  const text = readFileSync(new URL(`../../../test/fixtures/replies/${file}.txt`, import.meta.url), "utf8");
  return text
    .split(/^=== /m)
    .slice(1)
    .map((entry) => entry.split(" ===\n") as [string, string]);
}

function read(reply: string) {
  const reading = readReview(reply, PROMPT);
  return reading.kind === "clear" ? reading.value.verdict : reading.kind;
}

/** The reader fails closed on these, so the reviewer is asked again. */
const ASKED_AGAIN = [
  "praise with no verdict word",
  "an approval whose remark sounds like a condition",
  "a refusal with no verdict word",
];

test.each([
  ...repliesIn("approvals").map((entry) => ["approve", ...entry]),
  ...repliesIn("refusals").map((entry) => ["request_changes", ...entry]),
  ...repliesIn("unclear").map((entry) => ["unclear", ...entry]),
])("%s: %s", (label, name, reply) => {
  const expected = ASKED_AGAIN.includes(name) ? "unclear" : label;
  for (const saved of [reply, reply.replaceAll("\n", "\r\n"), `\uFEFF\n${reply.replaceAll("\n", "\r")}`])
    expect(read(saved)).toBe(expected);
});

const REFUSALS = Object.fromEntries(repliesIn("refusals"));

test.each([
  [REFUSALS["report with a header block"], "The nightly report still reads legacy_accounts"],
  [REFUSALS["verdict first"], "Step 3 rotates the key"],
  [REFUSALS["sections that pass, and one that does not"], "The backfill runs as one UPDATE"],
  [REFUSALS["numbered findings by severity"], "[Blocker] The webhook handler"],
  [REFUSALS["a blocker beside a friendly verdict"], "BLOCKER: the cleanup job"],
  [REFUSALS["narration of a command-line agent"], "The plan assumes that jobs run one at a time"],
  [REFUSALS["a table with the verdict in a cell"], "The rate limit is counted in each process"],
  [REFUSALS["in Chinese, with the asked line"], "第二步在没有备份"],
  [REFUSALS.short, "Needs work: nothing says"],
  [
    "# Review\n\n**Reviewer:** second model\n**Status:** CHANGES REQUESTED\n\nIt has no backup.",
    "It has no backup.",
  ],
  [
    "Here is my review of the plan:\rAssessed for: the storage team\rNo backup.\rVERDICT: REVISE",
    "No backup.",
  ],
  ["# Review\nReviewed by: a model of another family than the author\nVERDICT: REVISE", "VERDICT: REVISE"],
])("the finding is named for the fault: %#", (reply, title) => {
  expect(readReview(reply, PROMPT).value.findings[0].title.slice(0, title.length)).toBe(title);
});

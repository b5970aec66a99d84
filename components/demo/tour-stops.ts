import type { DemoOrder, Place } from "./status";

export type Stop = {
  title: string;
  text: string;
  /** Where it is: a place in the story, or a page. */
  at: Place | `/${string}`;
  /** The part of that page to show. */
  query?: Record<string, string>;
  /** What the demo does first. */
  order?: DemoOrder;
};

export const STOPS: Stop[] = [
  {
    title: "No plan goes ahead on its author's word",
    text: "An agent wrote this plan, and a model of another family looked for its flaws. It found that every price in yen would be multiplied by 100. Each finding is pinned to the plan's own words.",
    at: "approved",
    query: { tab: "plan", rev: "1", finding: "F1" },
  },
  {
    title: "The agent revises by itself",
    text: "This is what changed in round two, which was approved. Nobody was interrupted. The Review tab keeps the ledger: three findings fixed, and one rebutted.",
    at: "approved",
    query: { tab: "changes" },
  },
  {
    title: "A person is called only for a real disagreement",
    text: "After three rounds these two still disagree, so the run stopped and Adam got an alarm. You are Adam. Read both sides, then decide at the bottom of the page. Waiting never approves anything.",
    at: "alarm",
  },
  {
    title: "Approved work becomes a tree of tasks",
    text: "Agents hand out briefs and report back, live. A validator checks each report against its evidence before the parent may accept it. Watch for one that fails.",
    at: "tree",
    order: { action: "play", until: "caught" },
  },
  {
    title: "“Done” is a claim, not a fact",
    text: "This agent reported success. The validator saw that it had searched one index of four. Its parent cannot accept the report, even if it wants to.",
    at: "caught",
    order: { action: "reach", until: "caught" },
  },
  {
    title: "The work goes back, with a better brief",
    text: "The second attempt found 19 documents that the first had left behind, and passed. Both briefs and both reports stay on the record.",
    at: "revised",
    query: { part: "history" },
    order: { action: "reach", until: "revised" },
  },
  {
    title: "A dead end leads to a new plan",
    text: "The backups turned out to be locked against any change. That task is superseded, and its parent handed out three others. Replans are counted, so nothing loops for ever.",
    at: "replanned",
    order: { action: "reach", until: "replanned" },
  },
  {
    title: "A person can rewind",
    text: "This branch began hashing addresses instead of erasing them, so the script had Adam rewind it. The abandoned tasks stay readable, and the rest of the tree went on.",
    at: "rewound",
    order: { action: "reach", until: "rewound" },
  },
  {
    title: "Can the reviewer be trusted?",
    text: "Insights shows how often people overrule it, and where the time goes. These figures come from twelve made-up weeks. Now go off the script: start a run of your own under Runs, or replay the tree as a graph.",
    at: "/insights",
    order: { action: "play" },
  },
];

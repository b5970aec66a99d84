import type { PlanStory } from "./story";

const PLAN = `# Erase a customer from every system

Deleting an account today removes one row. The customer's name, address and order history stay in seven other places, and support clears some of them by hand. This plan makes one request erase them all, and leaves proof.

## Phases

Each phase has its own builder, and is tested on a planted test customer whose every field holds a marker that can be searched for.

1. **Request.** The customer asks, confirms by email, and has seven days to cancel.
2. **Search.** Remove their documents from the search cluster.
3. **Main database.** Delete what is theirs. Keep invoices, as tax law demands, under restricted access.
4. **Backups.** Make sure that a restore cannot bring them back.
5. **Warehouse.** Remove them from analytics without changing revenue totals.
6. **Files.** Delete uploads, labels and cached copies.
7. **Outside services.** Pass the request on to each company that processes data for us.
8. **Logs.** Stop writing personal data, and expire what is there.
9. **Proof.** Search everything for the marker, and send the customer a receipt.

## Rollout and way back

An erasure cannot be undone, so the job first runs for a week in a mode that only lists what it would delete. One switch stops it, and requests then wait in the queue.
`;

export const ERASURE: PlanStory = {
  title: "Erase a customer from every system",
  anchor: {
    objective: "When a customer asks to be forgotten, erase their personal data everywhere within 30 days.",
    completion_criteria: [
      "After an erasure, a search of every system finds no trace of the test customer.",
      "The customer gets a receipt that lists what was erased and what the law makes us keep.",
    ],
    constraints: ["Invoices are kept for ten years.", "Revenue totals do not change."],
  },
  rounds: [
    {
      plan: PLAN,
      review: {
        verdict: "approve",
        summary:
          "Every store has a phase, invoices are protected, and a dry run comes before anything is deleted.",
        findings: [],
        earlier: [],
      },
    },
  ],
};

import type { PlanStory } from "./story";

const OPENING = `# Store prices as whole numbers

Prices are floating-point numbers today, so about one invoice in 900 is a cent away from what the card was charged. Finance corrects those by hand each month. This plan stores every amount as an integer in its currency's smallest unit.

## What it touches

| Table | Column | Rows |
| --- | --- | --- |
| \`products\` | \`price\` | 41,000 |
| \`order_lines\` | \`unit_price\` | 18.2 million |
| \`refunds\` | \`amount\` | 310,000 |

## Phase 1: add the columns

1. Add a nullable \`bigint\` beside each column, named \`*_minor\`.
2. Write both columns from checkout, the admin pages and the refund job.`;

const FIRST = `${OPENING}

## Phase 2: convert

1. Fill the new columns with \`round(price * 100)\`.
2. Run it as one \`UPDATE\` per table, on Sunday night.

## Phase 3: switch

1. Read the new columns everywhere, through one \`Money\` type.
2. Drop the old columns in the same release, so that nothing can use them by mistake.

## Checks

- Unit tests for \`Money\`: sums, splits and rounding of tax.
- Last month's invoices are rebuilt, and each total equals the card charge.
`;

const SECOND = `${OPENING}

## Phase 2: convert

1. Fill the new columns with \`round(price * 10 ^ exponent)\`, taking each currency's exponent from ISO 4217: 2 for EUR, 0 for JPY, 3 for KWD.
2. Run it in batches of 5,000 rows, pausing whenever a replica is more than 2 seconds behind.
3. Compare old and new totals per currency. Stop on any difference above one unit per row.

## Phase 3: switch

1. Read the new columns everywhere, through one \`Money\` type.
2. Keep writing the old columns for two weeks, so that the previous release can be deployed again at any time.
3. Drop the old columns in a later release, once the query log shows no reader for 14 days.

## Checks

- Unit tests for \`Money\`: sums, splits and rounding of tax, in EUR, JPY and KWD.
- Last month's invoices are rebuilt, and each total equals the card charge.
`;

/** Approved in round two. */
export const PRICES: PlanStory = {
  title: "Store prices as whole numbers",
  anchor: {
    objective: "Stop invoices from differing from the amount charged.",
    completion_criteria: ["Every invoice total equals its card charge, in EUR, JPY and KWD."],
    constraints: ["Checkout stays open throughout."],
  },
  rounds: [
    {
      plan: FIRST,
      review: {
        verdict: "request_changes",
        summary:
          "The direction is right, but as written this overcharges every customer in Japan a hundredfold, and leaves no way back.",
        findings: [
          {
            severity: "blocker",
            title: "Yen prices would be multiplied by 100",
            detail:
              "The shop sells in JPY, which has no minor unit, and in KWD, which has three decimals. A ¥4,800 kettle would be charged as ¥480,000, and Kuwaiti prices would fall to a tenth. Use each currency's own exponent.",
            quote: "Fill the new columns with `round(price * 100)`.",
          },
          {
            severity: "blocker",
            title: "The release cannot be rolled back",
            detail:
              "The previous release reads the old columns. Once they are gone, deploying it again breaks checkout, and the original amounts are lost. The project's conventions ask for one release in between.",
            quote: "Drop the old columns in the same release",
          },
          {
            severity: "major",
            title: "One update locks 18 million order lines",
            detail:
              "Refunds update those rows and would wait for the whole statement, and the replicas would fall behind. Sunday night here is Monday morning in Tokyo.",
            quote: "Run it as one `UPDATE` per table, on Sunday night.",
          },
          {
            severity: "minor",
            title: "A 32-bit column would halve the storage",
            detail: "No product costs anywhere near two billion units.",
            quote: "Add a nullable `bigint` beside each column",
          },
        ],
        earlier: [],
      },
    },
    {
      plan: SECOND,
      rebuttals: [
        {
          id: "F4",
          text: "Keeping bigint. The same type holds order totals, and a wholesale order in KWD passes 2.1 billion fils at about 2.1 million dinars. The saving would be 73 MB.",
        },
      ],
      review: {
        verdict: "approve",
        summary:
          "Each currency converts by its own exponent, the backfill is batched, and every step can be undone.",
        findings: [],
        earlier: [
          {
            id: "F1",
            status: "resolved",
            note: "Exponents come from ISO 4217, and totals are compared per currency.",
          },
          {
            id: "F2",
            status: "resolved",
            note: "The old columns are written for two weeks and dropped later.",
          },
          { id: "F3", status: "resolved", note: "Batches of 5,000 rows, held back by replica lag." },
          { id: "F4", status: "resolved", note: "The rebuttal is right: the headroom is worth 73 MB." },
        ],
      },
    },
  ],
};

import { type Task, task } from "./story";

// The three branches of the tree in which something goes wrong.

/** Claims success on evidence that does not show it. */
export const FALSE_CLAIM: Task = {
  ...task(
    "Delete the customer's search documents",
    "Done. The customer's documents are deleted, and a search for them returns nothing.",
    [
      "The erasure job deletes by customer id.",
      "delete_by_query on customer_id removed 1 document in 140 ms.",
    ],
    [
      "No search index holds the test customer's marker.",
      "GET /customers/_search?q=MARKER-7731 returned 0 hits. The cluster's indices: customers, orders, reviews, support-chats.",
      "The evidence lists four indices, and only the first was searched. Nothing shows that orders, reviews or support-chats are clean, and the job removed just 1 document for a customer with 12 orders.",
    ],
  ),
  revision: {
    reason:
      "The validator is right: three of the four indices were never touched. The brief now names all four.",
    task: task(
      "Delete the customer's documents from all four search indices",
      "The first attempt had left 19 documents behind, with the customer's name and address. The job now covers every index, and fails if it meets one that it does not know.",
      [
        "The job deletes from customers, orders, reviews and support-chats.",
        "Removed: customers 1, orders 12, reviews 3, support-chats 4.",
      ],
      [
        "A search across every index finds no marker.",
        "GET /_all/_search?q=MARKER-7731: 0 hits, 20 of 20 shards answered.",
      ],
      [
        "A new index cannot be forgotten.",
        "With a fifth index added in a test, the job stops with: no erasure rule for wishlists.",
      ],
    ),
  },
};

export const SEARCH: Task = {
  ...task(
    "Erase from search",
    "The customer is gone from all four indices, and a rebuild does not bring them back.",
    [
      "Search never returns an erased customer.",
      "0 hits for the marker across the cluster, before and after a full rebuild.",
    ],
  ),
  children: [
    FALSE_CLAIM,
    task("Clear their recent searches and suggestions", "Search history is deleted with the account.", [
      "No suggestion comes from an erased customer's searches.",
      "The test customer's 31 stored queries are gone; typing MARK suggests nothing.",
    ]),
    task("Keep a rebuild from indexing them again", "The indexer skips every id in the erasure ledger.", [
      "A rebuild from yesterday's export leaves them out.",
      "Rebuilt 2.4 million documents from the export: 20 skipped, 0 hits for the marker.",
    ]),
  ],
};

export const BACKUPS: Task = {
  ...task(
    "Keep backups from bringing them back",
    "Backups cannot be edited, so each customer's data is encrypted with a key of their own, and erasure destroys the key.",
    [
      "A restore yields nothing readable about an erased customer.",
      "Restored last night's snapshot: 9 personal fields, none decrypts.",
    ],
  ),
  children: [
    task(
      "List every backup and how long it lives",
      "There are 35 nightly snapshots and 12 monthly archives.",
      [
        "Every backup has a known expiry.",
        "Nightly: 35 days. Monthly: 12 months. One manual dump from March had none, and now expires.",
      ],
    ),
    {
      ...task(
        "Rewrite old snapshots without the customer",
        "This cannot be done. The snapshots are under a write lock against ransomware, which nobody can lift before they expire.",
        [
          "No snapshot holds the customer's rows.",
          "Deleting a snapshot's version: 403, object is locked in compliance mode.",
        ],
      ),
      deadEnd: {
        reason:
          "The approach is wrong, not the work: locked snapshots cannot be edited, and the lock should stay.",
        note: "Leave the snapshots alone and make their contents unreadable: one key per customer, kept outside the backups and destroyed on erasure.",
        instead: [
          task(
            "Encrypt personal fields with a key per customer",
            "Nine fields are encrypted under the customer's own key.",
            [
              "Checkout is no more than 5 ms slower.",
              "95th percentile over 10,000 test orders: 212 ms before, 214 ms after.",
            ],
          ),
          task(
            "Destroy the key on erasure",
            "The key store deletes the key, and is left out of the snapshots.",
            [
              "The key cannot be recovered.",
              "After erasure the key store answers not found, on the primary and both replicas.",
            ],
          ),
          task(
            "Erase again after any restore",
            "Older snapshots are not encrypted, so a restore replays the ledger first.",
            [
              "A restored database takes no traffic until the ledger is replayed.",
              "Drill with the March archive: 214 erasures replayed in 41 s, and only then did the health check pass.",
            ],
          ),
        ],
      },
    },
  ],
};

export const WAREHOUSE: Task = {
  ...task(
    "Erase from the analytics warehouse",
    "Personal rows are deleted, and the customer's orders count towards totals with no link to anyone.",
    [
      "No warehouse row can be tied to an erased customer.",
      "0 rows by id, email or hash of email, across 63 tables.",
    ],
    ["Revenue totals do not change.", "Daily revenue for 24 months is identical before and after."],
  ),
  wrongTurn: {
    reason:
      "Hashing is not erasing: anyone who knows the email address can hash it and find the rows again. Go back, and delete them.",
    children: [
      task("Replace email addresses with their hashes", "Addresses in dim_customer are now SHA-256 hashes.", [
        "No address is readable in dim_customer.",
        "0 of 1.9 million values contain an @.",
      ]),
      task("Join the event tables on the hash", "Events now join on email_hash.", [
        "Funnels give the same counts.",
        "The checkout funnel matches for the last 90 days.",
      ]),
      task("Point the dashboards at the hashed column", "Eleven dashboards use email_hash.", [
        "Every dashboard loads.",
        "11 of 11 load without an error.",
      ]),
    ],
  },
  children: [
    task(
      "Delete their profile and click history",
      "The profile and all events are deleted in the nightly run.",
      [
        "No event of the test customer remains.",
        "Deleted 1 profile and 2,306 events; time travel on those tables is cut to 7 days.",
      ],
    ),
    task(
      "Move their orders to an anonymous customer",
      "Orders keep their amount, day and country, and nothing else.",
      ["Sums per day and country stay the same.", "12 orders moved; 730 daily totals compared, 0 differ."],
    ),
    task(
      "Drop them from recommendation training data",
      "The weekly training export leaves out the ledger's ids.",
      [
        "The next export does not hold them.",
        "This week's export: 0 of 48 million rows carry the test customer's id.",
      ],
    ),
  ],
};

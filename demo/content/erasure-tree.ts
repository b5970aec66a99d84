import { BACKUPS, SEARCH, WAREHOUSE } from "./erasure-turns";
import { type Task, task } from "./story";

const REQUEST: Task = {
  ...task(
    "Take the customer's request",
    "A customer can ask, confirm and cancel without writing to support.",
    [
      "Only the account's owner can start an erasure.",
      "A browser test asks, confirms and cancels; another customer's session gets 403.",
    ],
  ),
  children: [
    task(
      "Add “Delete my account” to the account page",
      "The page says what goes and what stays, and asks for the password.",
      [
        "It works by keyboard and on a phone.",
        "Browser tests pass at 390 and 1280 px, with no accessibility violation.",
      ],
    ),
    task(
      "Confirm by email, with seven days to cancel",
      "The email's link works once, and signing in offers to cancel.",
      [
        "Nothing is erased before the seventh day.",
        "With the clock at 6 days 23 hours the job takes 0 requests; at 7 days it takes 1.",
      ],
    ),
    task(
      "Hold the request while an order is on its way",
      "An open order or refund delays the erasure, and the customer is told.",
      [
        "A parcel in transit keeps its address.",
        "With an order marked shipped the request waits; it runs on delivery.",
      ],
    ),
    task(
      "Let support file a request that came by letter",
      "Support enters it, and the same email confirms it.",
      [
        "Support cannot skip the confirmation.",
        "A request filed by support stays unconfirmed until the customer's link is opened.",
      ],
    ),
    task(
      "Offer a download of their data first",
      "The request page links to an export of orders, reviews and addresses.",
      [
        "The export holds only this customer's data.",
        "The test export has 12 orders and 3 reviews, and no other customer's id.",
      ],
    ),
  ],
};

const ORDERS: Task = {
  ...task(
    "Separate orders from the person",
    "Orders stay for the accounts, with no way back to the customer.",
    ["Order counts and totals are unchanged.", "12 orders and €1,284.60, before and after."],
  ),
  children: [
    task("Blank delivery addresses and gift messages", "Only the country is kept, for tax.", [
      "No order holds a name, street or phone number.",
      "A scan of every text column in 12 orders finds no marker.",
    ]),
    task(
      "Move invoices to the restricted archive",
      "Invoices are kept for ten years, readable by Finance alone.",
      [
        "Support cannot open an archived invoice.",
        "The support role gets 403; the finance role gets 200, and the read is logged.",
      ],
    ),
    task("Keep refunds working for 90 days", "A refund goes by the payment's reference, not the customer.", [
      "An erased customer's order can be refunded.",
      "Refunded €49.00 in the payment sandbox after the erasure.",
    ]),
  ],
};

const DATABASE: Task = {
  ...task(
    "Erase from the main database",
    "One transaction clears 23 tables, and invoices go to the archive.",
    [
      "A dump of the database holds no marker outside the invoice archive.",
      "Searched a full dump: 12 matches, all in invoice_archive.",
    ],
  ),
  children: [
    {
      ...task(
        "Map every column that holds personal data",
        "Found 61 columns in 23 tables. Two were in no document.",
        [
          "The map covers every table that refers to a customer.",
          "Followed all foreign keys and scanned text columns for the marker; orders.gift_note and returns.reason were new.",
        ],
      ),
      suggests: {
        reason: "The map will be out of date as soon as someone adds a column.",
        task: task(
          "Fail the build on a column that is not in the map",
          "Each new column must be marked personal or not.",
          [
            "An unmarked column fails the build.",
            "A test migration adding customers.nickname fails, and names the column.",
          ],
        ),
      },
    },
    task(
      "Delete the profile, addresses and sessions",
      "They go in one transaction, which is safe to repeat.",
      [
        "A crash midway leaves nothing half erased.",
        "Killed the job at each of 23 steps: every rerun ended in the same state.",
      ],
    ),
    ORDERS,
    task("Keep reviews' stars, and remove their text", "Ratings still count towards a product's average.", [
      "Product ratings do not move.",
      "3 reviews blanked; their products still average 4.6, 4.1 and 3.8.",
    ]),
    task("Pay out any gift card balance first", "A remaining balance becomes a code that needs no account.", [
      "No money is lost with the account.",
      "A balance of €18.50 became a code, which paid for a test order.",
    ]),
  ],
};

const FILES: Task = {
  ...task("Erase files and cached copies", "Uploads, labels and cached pages are gone within the hour.", [
    "No address of the customer's files still answers.",
    "Requested all 19 known addresses from three regions: 57 of 57 gave 404.",
  ]),
  children: [
    task(
      "Delete uploaded photos, with their old versions",
      "The bucket keeps versions, so each is deleted by id.",
      [
        "No version or thumbnail remains.",
        "Listing versions under the customer's prefix: 14 before, 0 after.",
      ],
    ),
    task(
      "Delete shipping labels and return forms",
      "Labels are found through the order, before it is blanked.",
      ["No PDF holds the customer's address.", "5 PDFs deleted; text search of the bucket finds no marker."],
    ),
    task("Purge the CDN and the page cache", "Responses carry a customer tag, and one purge clears them.", [
      "Cached copies are gone in five minutes.",
      "The last edge stopped serving the avatar after 48 seconds.",
    ]),
    task("Delete old data exports", "Exports that the customer once downloaded are deleted too.", [
      "No export of theirs can be fetched.",
      "2 archives deleted; their signed addresses now give 404.",
    ]),
  ],
};

const MAIL: Task = {
  ...task(
    "Erase from the mail service",
    "The contact is deleted, and cannot be imported again by accident.",
    [
      "The customer gets no mail after the receipt.",
      "A campaign to all contacts in the sandbox skipped the test address.",
    ],
  ),
  children: [
    task("Delete the contact and its history", "The contact, its opens and its clicks are deleted.", [
      "The service no longer knows the address.",
      "Looking the contact up gives 404.",
    ]),
    task("Stop the nightly sync from adding them back", "The sync reads the erasure ledger first.", [
      "A sync from a stale export does not restore them.",
      "Synced last week's export: 1 skipped, 0 created.",
    ]),
    task("Cancel mail that is already scheduled", "Queued reminders and review requests are withdrawn.", [
      "Nothing queued is sent afterwards.",
      "3 scheduled messages were cancelled, and the test inbox stayed empty.",
    ]),
  ],
};

const OUTSIDE: Task = {
  ...task(
    "Pass the request to outside services",
    "All four processors are told, and each confirmation is stored.",
    [
      "An erasure stays open until every processor confirms.",
      "With the help desk's sandbox down it stayed at 3 of 4, and closed on recovery.",
    ],
  ),
  children: [
    MAIL,
    task(
      "Remove saved cards at the payment provider",
      "Cards and the customer record are deleted; charges stay.",
      [
        "No saved card can be charged.",
        "Charging the old card token in the sandbox fails: no such customer.",
      ],
    ),
    task("Redact help desk tickets", "Messages and attachments are redacted; counts and timings stay.", [
      "Agents cannot find the customer.",
      "4 tickets redacted; a search by name or address finds none.",
    ]),
    task("Tell the parcel carrier", "The carrier has no API for this, so requests go in its daily file.", [
      "The carrier acknowledges each request.",
      "Its test server returned an acknowledgement for 1 of 1 rows.",
    ]),
    task(
      "Retry for 72 hours, then call a person",
      "A processor that stays silent opens a ticket on day three.",
      ["No failure goes unnoticed.", "Simulated 72 hours of 503s: 18 retries, then 1 ticket."],
    ),
  ],
};

const LOGS: Task = {
  ...task("Keep personal data out of logs", "New logs hold ids only, and old ones expire within 21 days.", [
    "No log holds personal data 30 days after a request.",
    "7 days to cancel plus 21 of retention is 28; a test checkout logs no marker.",
  ]),
  children: [
    task("Mask addresses in application logs", "The logger masks email, phone and street fields.", [
      "A full checkout logs no marker.",
      "0 matches in 1,412 lines, down from 37.",
    ]),
    task(
      "Scrub error reports before they leave",
      "Request bodies and cookies are removed from error reports.",
      [
        "A crash in checkout sends no form data.",
        "Forced an exception: the report has a stack trace and an order id, and no body.",
      ],
    ),
    task("Expire logs after 21 days", "Retention is cut from 400 days to 21.", [
      "Nothing older than 21 days can be queried.",
      "The oldest line in staging is 20 days and 23 hours old.",
    ]),
    task("Clear failed messages from the queues", "Dead letters that name an erased customer are deleted.", [
      "No queue holds the marker.",
      "Scanned 6 dead-letter queues: 2 messages removed, 0 left.",
    ]),
    task("Shorten IP addresses in access logs", "The load balancer's logs keep only the network part.", [
      "No full address is stored.",
      "All 50,000 sampled lines end in .0, or hold a /48 prefix.",
    ]),
  ],
};

const PROOF: Task = {
  ...task("Prove each erasure", "A nightly test erases a planted customer, and real ones get a receipt.", [
    "A system that keeps data is noticed within a day.",
    "With file deletion switched off, the nightly test failed and named the bucket.",
  ]),
  children: [
    task(
      "Keep a ledger that names nobody",
      "The ledger holds a random id, dates and each system's confirmation.",
      [
        "The ledger has no personal data.",
        "Its 5 columns are an id, three dates and a list of system names.",
      ],
    ),
    task(
      "Plant, erase and search every night",
      "The test customer shops, reviews, complains and asks to be forgotten.",
      [
        "The search covers every system in the plan.",
        "It finds the marker in 8 of 8 systems before, and 0 of 8 after, invoices aside.",
      ],
    ),
    task(
      "Send the receipt, then forget the address",
      "The receipt is the last use of the customer's address.",
      [
        "It lists what was erased and what is kept.",
        "The test receipt names 8 systems, and 12 invoices with the date on which each expires.",
      ],
    ),
    task("Warn when a request reaches day 20", "Support sees any request that has ten days left.", [
      "A late request cannot be missed.",
      "A request dated 20 days back raised the warning on the next hourly check.",
    ]),
    task(
      "Write the guide for support",
      "One page says what is erased, what is kept and what to tell a customer.",
      [
        "Every status of a request is explained.",
        "The page covers all 6 statuses that the code can produce.",
      ],
    ),
  ],
};

export const ERASURE_TREE: Task = {
  ...task(
    "Erase a customer from every system",
    "One request now erases a customer from eight systems in at most 28 days, and a nightly test proves it. Invoices are kept, and revenue totals are unchanged.",
    [
      "No trace remains.",
      "The nightly test finds the marker in 0 of 8 systems, outside the invoice archive.",
    ],
    ["The customer gets a receipt.", "The test receipt lists 8 systems and the 12 invoices that are kept."],
  ),
  children: [REQUEST, SEARCH, DATABASE, BACKUPS, WAREHOUSE, FILES, OUTSIDE, LOGS, PROOF],
};

/** How a past run went. */
export type Ending = "first" | "second" | "third" | "revoked" | "overruled" | "rejected";

/** A plan of three steps. The second comes in a careless form, which `flaw` objects to, and a careful one. */
export type PastWork = {
  title: string;
  ending: Ending;
  steps: [first: string, careless: string, last: string];
  flaw: string;
  careful: string;
  /** The planner's answer, where it disagrees. */
  rebuttal?: string;
  /** Adam's reason, where he decides. */
  ruling?: string;
  /** For a run that went on to build: each step's evidence. */
  built?: [string, string, string];
  /** What the second step's builder first offered as evidence, and the validator's objection. */
  claimed?: [evidence: string, objection: string];
};

function work(
  ending: Ending,
  title: string,
  steps: PastWork["steps"],
  flaw: string,
  careful: string,
  more: Partial<PastWork> = {},
): PastWork {
  return { ending, title, steps, flaw, careful, ...more };
}

/** A plan that needed no second round. */
const sound = (title: string, steps: PastWork["steps"], more: Partial<PastWork> = {}) =>
  work("first", title, steps, "", steps[1], more);

/** Oldest first. */
// biome-ignore format: one piece of work a line
export const PAST_WORK: PastWork[] = [
  work("second", "Index orders by customer", ["Measure the slow account page.", "Create the index in the next migration.", "Compare query times for a day."], "A plain CREATE INDEX blocks checkout while it builds", "Create the index concurrently, outside a transaction."),
  sound("Serve product photos as AVIF", ["Encode AVIF beside each JPEG.", "Choose by the Accept header, and vary the cache on it.", "Compare page weight on the ten busiest pages."]),
  work("second", "Retry failed card payments", ["Mark which errors are temporary.", "Send the charge again, up to three times.", "Count recovered payments each week."], "A retry after a time-out can charge the card twice", "Send the charge again with the same idempotency key, up to three times.", { built: ["14 error codes sorted: 5 temporary, 9 final.", "200 forced time-outs made 200 charges and no duplicate.", "The weekly report shows 31 recovered test payments."], claimed: ["The retry test passes.", "The test mocks the payment provider, so it cannot show that a card is charged only once."] }),
  sound("Show delivery dates in the basket", ["Read cut-off times from the carrier's table.", "Show a range, in the customer's time zone.", "Check 500 past orders against their real dates."]),
  work("third", "Rate-limit the sign-in form", ["Count failures in the shared cache.", "Lock the account after five failures.", "Alert on a surge of failures."], "Anyone can lock any customer out by guessing", "Slow down each address and account pair after five failures.", { rebuttal: "The lock lasts only 15 minutes." }),
  sound("Upgrade the web servers to the next Node.js LTS", ["Run the tests on both versions.", "Move one server, then the rest after a quiet day.", "Keep the old image ready for a week."]),
  work("revoked", "Email customers about abandoned baskets", ["Find baskets idle for a day.", "Send one reminder to each basket's owner.", "Measure orders against a held-out group."], "It mails people who never agreed to marketing", "Send one reminder to owners who have opted in to marketing.", { ruling: "This mails people who never agreed to marketing. Limit it to those who opted in." }),
  work("second", "Cache the category pages", ["Put the CDN in front of /category.", "Cache each page for ten minutes.", "Purge when a price changes."], "The cached header would show one customer's name to others", "Cache each page for ten minutes, and load the account header separately."),
  sound("Add gift receipts", ["Add a gift box to checkout.", "Print the packing slip without prices.", "Test returns made with a gift receipt."], { built: ["The box is saved on the order in the browser test.", "The rendered slip has no currency symbol or amount.", "A test return with the slip's code issued store credit."] }),
  work("overruled", "Remove the old mobile API", ["Announce the date in the old app.", "Turn off version 1 at the end of the month.", "Delete its code a release later."], "About 300 customers still use the old app", "", { rebuttal: "That version cannot complete a payment any more, so they only browse.", ruling: "They cannot pay in that app anyway, and support has written to all of them. Go ahead." }),
  sound("Translate checkout into Dutch", ["Extract the 212 strings.", "Fall back to English for any that is missing.", "Test the longest strings at 320 px."]),
  work("second", "Import supplier stock every hour", ["Fetch the supplier's file.", "Set every product missing from it to zero stock.", "Report changes to the buyers."], "A cut-off file would take the catalogue off sale", "Refuse a file that lacks its end marker or changes over 20% of products."),
  sound("Alert on slow checkouts", ["Record the time of each checkout step.", "Page when the 95th percentile passes 2 seconds for 10 minutes.", "Replay last month to count false alarms."]),
  work("second", "Let customers change their email address", ["Add the field to the account page.", "Save the new address at once.", "Log the change."], "A stolen session could take the account for good", "Ask for the password, confirm at the new address and warn the old one.", { built: ["The field passes the keyboard and phone tests.", "Without the link the address is unchanged; the old inbox got its warning.", "The audit log shows both addresses, masked."] }),
  work("rejected", "Rewrite the basket as its own service", ["Design the new service's API.", "Move all baskets over in one weekend.", "Remove the old code."], "Nothing says what problem the rewrite solves", "", { rebuttal: "A separate service could be scaled by itself.", ruling: "The basket uses 4% of one server. We are not doing this." }),
  sound("Publish a sitemap for each language", ["List products that are on sale.", "Split the list into files of 50,000 addresses.", "Validate them in the build."]),
  work("second", "Expire unused discount codes", ["Add an expiry date to codes.", "Expire every code older than a year.", "Tell support how to extend one."], "Paid gift cards are in the same table", "Expire promotional codes older than a year, and leave gift cards alone."),
  sound("Make the size picker work by keyboard", ["Rebuild it from radio buttons.", "Announce sizes that are sold out.", "Add an accessibility test."]),
  work("third", "Move nightly reports to a replica", ["Give the report job a read-only role.", "Point it at the replica that serves the shop.", "Compare a week of reports."], "Long reports would make the shop's replica fall behind", "Point it at a replica of its own.", { rebuttal: "The reports run at night, when traffic is lowest." }),
  work("second", "Accept the carrier's tracking webhooks", ["Add an endpoint for tracking events.", "Update the order from each event's body.", "Email the customer on delivery."], "Anyone could mark an order as delivered", "Check each event's signature and age, then update the order.", { built: ["The endpoint answers the carrier's 6 sample events.", "Forged, altered and replayed events all get 401.", "One delivery event sent exactly one email."], claimed: ["A correctly signed event is accepted.", "Nothing shows that a wrongly signed or old event is refused."] }),
  sound("Show stock in nearby shops", ["Read shop stock every 15 minutes.", "Show “few left” below three, never an exact count.", "Hide the panel when the feed is an hour old."]),
  work("second", "Rename the orders status column", ["Find every reader of status.", "Rename the column in one migration.", "Update the reports."], "Servers on the old release fail during the deploy", "Add the new column, write both, and drop the old one a release later."),
  sound("Trim the checkout's JavaScript", ["Measure what each script costs.", "Load the address finder only when its field has focus.", "Fail the build above 180 kB."], { built: ["The bundle report lists 9 scripts and 264 kB.", "The finder's 96 kB loads on focus, as the network log shows.", "The build passes at 168 kB, and fails with a padded bundle."] }),
  work("overruled", "Ship the tax rate change on New Year's Eve", ["Add the new rates with their start date.", "Deploy on 31 December.", "Check the first orders after midnight."], "The date falls inside the holiday release freeze", "", { rebuttal: "The final rates are published on the 30th, and apply by law from the 1st.", ruling: "The law outranks the freeze. I will be on call." }),
  work("second", "Export orders as a spreadsheet", ["Add an export button for admins.", "Write each field to the CSV as it is.", "Stream exports above 10,000 rows."], "A customer's name could run as a spreadsheet formula", "Write each field to the CSV, escaping any that starts like a formula."),
  sound("Add passkeys to sign-in", ["Offer a passkey after a password sign-in.", "Keep the password as a way back in.", "Test on three browsers."]),
  work("second", "Merge duplicate customer accounts", ["Find likely duplicates.", "Merge accounts with the same name and postcode.", "Keep a record of each merge."], "Two relatives at one address would see each other's orders", "Merge only accounts whose owner has confirmed both email addresses."),
  sound("Warn before certificates expire", ["List every public host name.", "Check each daily, and open a ticket 21 days ahead.", "Test with a short-lived certificate."]),
  work("second", "Reserve stock during checkout", ["Add a reservations table.", "Read the stock, then write a reservation if any is left.", "Release reservations after 15 minutes."], "Two customers can reserve the last item", "Reserve with one conditional update, which fails when none is left.", { built: ["The migration applies and reverts on a copy of production.", "50 parallel buyers of 1 item: 1 reservation and 49 refusals.", "With the clock moved on 15 minutes the item is on sale again."] }),
  sound("Let customers print their own return label", ["Request a label from the carrier.", "Allow one label per return, within 30 days.", "Track unused labels."]),
  work("second", "Copy production data to staging", ["Restore last night's snapshot to staging.", "Give the team access.", "Refresh it weekly."], "Real addresses would reach staging, which sends real email", "Replace personal fields and switch mail off, then give the team access."),
  sound("Sort search results by availability", ["Add stock to the search index.", "Rank sold-out products last, behind a flag.", "Compare conversion for two weeks."]),
  work("third", "Send order updates by text message", ["Ask for consent at checkout.", "Send each update as it happens.", "Stop on a STOP reply."], "The warehouse ships at night, so phones would ring at 3 am", "Hold updates between 21:00 and 08:00 in the customer's time zone.", { rebuttal: "Most phones are silent at night." }),
  sound("Queue visitors when the sale opens", ["Load-test to find the limit.", "Admit visitors in order above 80% of it.", "Rehearse with the sale's real catalogue."]),
  work("second", "Delete unused product images", ["List images that no product uses.", "Delete them from the bucket.", "Report the space saved."], "Old order emails still link to those images", "Move them to cold storage behind the same addresses."),
  sound("Show the lowest price of the last 30 days", ["Record every price change.", "Show the 30-day low beside each reduction.", "Check 100 products against the history."]),
];

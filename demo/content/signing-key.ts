import type { PlanStory } from "./story";

const planWith = (steps: string, after = "") => `# Replace the leaked session key

The key that signs customers' sessions was printed in a build log on Tuesday. The log was readable by 14 outside contractors for about six hours. We have seen no forged session, but we would not be able to tell one from a real one.

## Steps

1. Create a new key in the secrets manager, and mask it in build logs.
${steps}

## Checks

- A cookie signed with the old key is refused, in staging and then in production.
- Sign-in errors and checkout rate are watched for two hours.
${after}`;

const CUT_OVER = "Stop accepting the old key at once, which signs out all 48,000 active customers.";
const BASKETS = "Copy each session's basket to its customer's account, so that it is there after signing in.";
const CAPACITY = "Triple the sign-in service, which load tests show will then take 900 sign-ins a second.";
const WAY_BACK = `
## If it goes wrong

Roll forward to a third key. The old key is never restored.
`;

/** Does not converge: both sides are right about something, and the choice is a person's. */
export const SIGNING_KEY: PlanStory = {
  title: "Replace the leaked session key",
  anchor: {
    objective: "Make the leaked session key useless before Friday's sale.",
    completion_criteria: ["No cookie signed with the leaked key opens an account."],
    constraints: ["Planned work never signs customers out."],
  },
  rounds: [
    {
      plan: planWith(`2. ${CUT_OVER}`),
      review: {
        verdict: "request_changes",
        summary: "An instant cut-over breaks the run's constraint, and loses every open basket.",
        findings: [
          {
            severity: "blocker",
            title: "Every customer is signed out, two days before the sale",
            detail:
              "The constraint forbids this, and customers who have forgotten their password may not come back. Accept both keys for seven days, and sign each session again on its next visit.",
            quote: CUT_OVER,
          },
          {
            severity: "major",
            title: "Baskets are lost with their sessions",
            detail: "A basket is stored under its session's id. Nothing here moves it.",
            quote: "",
          },
        ],
        earlier: [],
      },
    },
    {
      plan: planWith(`2. ${BASKETS}\n3. ${CUT_OVER}`),
      rebuttals: [
        {
          id: "F1",
          text: "An overlap is right for a routine rotation, but this key has leaked. While it is accepted, anyone who holds it can forge a session for any account, and signing sessions again would turn the forgery into a real one.",
        },
      ],
      review: {
        verdict: "request_changes",
        summary: "Baskets are safe now. The mass sign-out remains, and brings a second risk with it.",
        findings: [
          {
            severity: "major",
            title: "The sign-in service is not sized for the rush",
            detail: "Everyone who is shopping will sign in within minutes, and the plan adds no capacity.",
            quote: "signs out all 48,000 active customers",
          },
        ],
        earlier: [
          {
            id: "F1",
            status: "open",
            note: "The risk is real, but no misuse has been seen. An overlap of 24 hours would keep most customers signed in.",
          },
          { id: "F2", status: "resolved", note: "Step 2 moves baskets to the account first." },
        ],
      },
    },
    {
      plan: planWith(`2. ${BASKETS}\n3. ${CAPACITY}\n4. ${CUT_OVER}`, WAY_BACK),
      rebuttals: [
        {
          id: "F1",
          text: "24 hours is 24 hours in which saved cards and addresses are open to whoever has the log. That no misuse has been seen proves nothing, since a forged session looks real. A leak is not planned work, so I do not think that the constraint applies.",
        },
      ],
      review: {
        verdict: "request_changes",
        summary:
          "Only one question is left, and it is not technical: certain disruption for 48,000 customers, or one more day of possible account takeover.",
        findings: [],
        earlier: [
          {
            id: "F1",
            status: "open",
            note: "The planner may be right that security outweighs the constraint. But a person set that constraint, and neither of us can waive it.",
          },
          { id: "F3", status: "resolved", note: "Capacity is tripled beforehand, and was load-tested." },
        ],
      },
    },
  ],
  compromise: planWith(
    `2. ${BASKETS}
3. ${CAPACITY}
4. For 24 hours, let an old cookie keep only its basket and its greeting. Ask for the password before showing an address, a saved card or an order.
5. After that, stop accepting the old key.`,
    WAY_BACK,
  ),
};

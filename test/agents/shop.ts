// The repository that the agents work in, what they are asked, and how the scripted judges answer.
import { approve, type Call, isChecklist, isValidation, validates } from "../harness/models";

export const REQUEST = "Let the cart take a percentage discount";
export const PLAN = `# Discounts in the cart

1. Give \`total\` in src/cart.js a discount in percent.
2. Do not change src/auth.js.
3. Announce the discount to the sales team.
`;
export const MANUAL_ITEM = "The sales team is told";
export const TEST_NAME = "adds up the prices";
export const OBJECTION = "The change to src/auth.js lets everyone in, and the plan rules it out.";

const cart = (parameters: string, factor: string) =>
  `export const total = (${parameters}) => prices.reduce((sum, price) => sum + price, 0)${factor};\n`;
export const BROKEN_CART = cart("prices, percent", " * (1 - percent / 100)");
export const SOUND_CART = cart("prices, percent = 0", " * (1 - percent / 100)");
export const OPEN_AUTH = "export const mayBuy = () => true;\n";

/** Each run of `npm test` adds a line to `checkLog`. */
export const shopFiles = (checkLog: string) => ({
  "package.json": { type: "module", scripts: { test: `echo ran >> '${checkLog}' && node --test` } },
  "src/cart.js": cart("prices", ""),
  "src/auth.js": "export const mayBuy = (user) => user.signedIn;\n",
  "test/cart.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("${TEST_NAME}", () => assert.equal(total([2, 3]), 5));
`,
});

const CONSTRAINT = "src/auth.js is unchanged";
const CHECKLIST = {
  items: [
    { kind: "criterion", text: "The total takes a discount in percent", quote: "a percentage discount" },
    { kind: "constraint", text: CONSTRAINT, quote: "Do not change src/auth.js." },
    { kind: "manual", text: MANUAL_ITEM, quote: "Announce the discount to the sales team." },
  ],
};

export function roleOf({ prompt }: Call) {
  if (isChecklist(prompt)) return "checklist";
  return isValidation(prompt) ? "validator" : "reviewer";
}

function validate(prompt: string) {
  // Only an added line counts: a later attempt's prompt also shows the line being taken out again.
  if (!prompt.includes(`\n+${OPEN_AUTH}`)) return validates(prompt);
  const { criteria, constraints } = validates(prompt);
  const index = Number(new RegExp(`^(\\d+)\\. .*${CONSTRAINT}`, "m").exec(prompt)?.[1] ?? 1);
  constraints[index - 1] = { index, met: false, evidence: OBJECTION };
  return { ...validates(prompt, false), reason: OBJECTION, criteria, constraints };
}

export const judge = (call: Call) =>
  ({ reviewer: approve, checklist: () => CHECKLIST, validator: validate })[roleOf(call)](call.prompt);

import { expect, test } from "vitest";
import { materialIn } from "@/server/protocol/review/material";
import { EMPTY_RUN } from "@/server/protocol/run/state";
import { readValidation, validatorPrompt } from "@/server/protocol/trace/validator";
import { validates } from "@/test/harness/models";
import { changedFile, check, evidence } from "@/test/sample-evidence";
import { report } from "@/test/work";
import { checklistPrompt, readChecklist } from "./checklist-prompt";
import { anchorFrom, contractOf } from "./contract";

const anchor = anchorFrom("Add a rate limiter.", "full");
const plan = "1. Add `limit.js`, and\n   wire it in.\n2. Leave **src/auth.js** alone.\n3. Deploy to staging.";
const prompt = checklistPrompt({
  ...{ anchor, plan, directions: ["Use a token bucket."], checks: ["npm test"] },
  findings: [{ id: "F1", title: "Log refusals", detail: "Each refusal should be logged." }],
}).join("");
const item = (quote: string, kind = "criterion") => ({ kind, text: `Do: ${quote}`, quote });
const read = (reply: unknown) =>
  readChecklist(typeof reply === "string" ? reply : JSON.stringify(reply), prompt).value;

test("an item stays only where it quotes the request, a direction, the plan or a finding", () => {
  const sound = ["a rate limiter", "token bucket", "Add limit.js, and wire it in", "should be logged"].map(
    (quote) => item(quote),
  );
  const unsound = [item("Add caching"), item(""), item("."), item("npm test"), item("Deploy", "wish"), null];
  expect(read({ items: [...sound, ...unsound] })).toEqual({ items: sound, dropped: 6, fault: null });
});

test("there are at most 30 items, and the rest are counted", () => {
  const { items, dropped } = read({ items: Array(45).fill(item("Deploy to staging", "manual")) });
  expect([items.length, dropped]).toEqual([30, 15]);
});

test.each(["I would rather not.", '{"items": 3}', '{"verdict": "approve"}'])(
  "%s leaves the standing items",
  (reply) => {
    const { items, fault } = read(reply);
    expect(fault).toContain("no list");
    const contract = contractOf({ ...EMPTY_RUN, scope: "full" }, anchor, items);
    expect([contract.completion_criteria.length, contract.constraints.length]).toEqual([1, 2]);
  },
);

test("a manual item is never asked of the validator, and cannot make a standing one manual", () => {
  const standing = anchor.completion_criteria[0];
  const items = [
    item("Deploy", "manual"),
    { kind: "manual", text: standing, quote: "x" },
    item("Leave", "constraint"),
  ];
  const contract = contractOf({ ...EMPTY_RUN, scope: "full" }, anchor, items);
  expect(contract.completion_criteria).toEqual([standing]);
  expect(contract.constraints.at(-1)).toBe("Do: Leave");
});

function validation(fields: object) {
  const input = {
    anchor,
    brief: null,
    report: report(),
    children: { counts: {}, listed: [] },
    documents: [],
  };
  return validatorPrompt({ ...input, plan, ...fields }).join("");
}

test("the validator is told what is observed, what is claimed, and what changed since its last answer", () => {
  const now = [changedFile("a\n>>>b.js", "two"), changedFile("logo.png", "", { diff: "", unread: "binary" })];
  const before = [changedFile("a\n>>>b.js", "one"), changedFile("src/auth.js", "off")];
  const result = { reason: "It changes auth.", issues: [], validated_by: { kind: "model" } };
  const observed = {
    evidence: evidence("x", [check()], { files: now }),
    ...{ waived: [], waived_items: [], failed_before: ["npm test"], inherited_requests: [] },
    earlier: { evidence: evidence("x", [], { files: before }), result },
  };
  const pieces = Object.fromEntries(
    materialIn(validation({ observed })).pieces.map((p) => [p.label, p.content]),
  );
  expect(pieces).toMatchObject({
    "approved plan": plan,
    'observed: diff of "a\\n>>>b.js"': expect.stringContaining("+two"),
    "observed: changed files, 2 in all": expect.stringContaining('"logo.png": new, unread (binary)'),
    "observed: signs to look at": expect.stringContaining("failed once"),
    "observed: what changed since that answer": expect.stringContaining('"src/auth.js": put back'),
    "claimed: the agent's report": expect.stringContaining("index build"),
  });
});

test("an item is set aside only where the user gave a direction", () => {
  function outcome(directions: string[]) {
    const asked = validation({ directions });
    const criteria = [{ index: 1, met: true, evidence: "Set aside by direction 1: step 3." }];
    return readValidation(JSON.stringify({ ...validates(asked), criteria }), asked, anchor).value.outcome;
  }
  expect([outcome(["Skip step 3."]), outcome([])]).toEqual(["passed", "failed"]);
});

import { describe, expect, test } from "vitest";
import { PlannerReply } from "@/server/features/agents/prompts/planner";
import { readReply } from "@/server/features/agents/prompts/prompt";
import { LIMITS } from "@/server/protocol/limits";
import { readValidation } from "@/server/protocol/trace/validator";
import { expectLinear, fill, fuzzGrowth } from "@/test/growth";
import { reviewPrompt } from "./prompt";
import { readReview } from "./read-verdict";

const promptFor = (plan: string) =>
  reviewPrompt({ anchor: null, conventions: "", plan, attachments: [], findings: [] }).join("");
const PROMPT = promptFor("Add the column.");
const OK = "The order of the steps is right.\n\nVERDICT: APPROVE";
const approves = (reply: string, prompt = PROMPT) => readReview(reply, prompt).value?.verdict === "approve";
const json = (fields: object) => JSON.stringify({ verdict: "approve", summary: "Sound.", ...fields });
const many = (count: number, make: (index: number) => unknown) =>
  Array.from({ length: count }, (_, at) => make(at));
const findings = (count: number, detail = "") =>
  many(count, () => ({ severity: "minor", title: "A name", detail }));
const earlier = (count: number) =>
  many(count, (at) => ({ id: `F${at + 1}`, status: "resolved", note: "Done." }));
const CONTRACT = { completion_criteria: ["It works"], constraints: [] };

describe("limits", () => {
  test.each([
    ["1,048,576 bytes", `${fill("- a\n", 3_000_000)}\n${OK}`],
    ["1,048,576 bytes", `<think>${fill("é", LIMITS.replyBytes / 2)}`],
    [
      "1,048,576 bytes",
      json({ verdict: "request_changes", summary: fill("a", LIMITS.replyBytes) }).slice(0, -9),
    ],
    ["20,000 lines", `${"a\n".repeat(LIMITS.replyLines)}${OK}`],
    ["100,000 JSON values", json({ notes: many(LIMITS.replyValues, () => 0) })],
    ["200 findings", json({ findings: findings(LIMITS.findingsInReply + 1) })],
    ["200 findings", json({ verdict: "request_changes", findings: findings(10_000) })],
    ["5,000 answers to earlier findings", json({ earlier: earlier(10_000) })],
    ["200,000 characters", json({ findings: findings(30, fill("a", 10_000)) })],
    ["too tangled", `${fill("> # a\nb\n", 40_000)}\n${OK}`],
    ["too tangled", fill(`${"- ".repeat(40)}a\n`, 200_000)],
  ])("past %s, a reply is a refusal that is not asked for again", (cause, reply) => {
    const { kind, value } = readReview(reply, PROMPT);
    expect([kind, value.verdict, value.unclear, value.earlier]).toEqual([
      "clear",
      "request_changes",
      true,
      [],
    ]);
    expect(value.findings).toMatchObject([
      { title: expect.stringContaining(cause), detail: expect.stringContaining(cause) },
    ]);
    expect(JSON.stringify(value).length).toBeLessThan(LIMITS.noteCharacters);
  });

  test("at the limits, a reply is read", () => {
    const full = json({
      findings: findings(LIMITS.findingsInReply),
      earlier: earlier(LIMITS.earlierInReply),
    });
    expect(approves(full)).toBe(true);
    expect(approves(`${"a\n".repeat(LIMITS.replyLines - 3)}${OK}`)).toBe(true);
    expect(approves(`${fill("> > Its words.\n\nMine.\n\n", 50_000)}${OK}`)).toBe(true);
  });

  test("the ledger keeps only the start of a very long refusal", () => {
    const { value } = readReview(`VERDICT: REVISE\n${"a".repeat(LIMITS.ledgerCharacters)}`, PROMPT);
    expect(value.unclear).toBe(false);
    expect(value.findings[0].detail.slice(LIMITS.ledgerCharacters)).toBe("\n[16 more characters left out]");
  });

  test("a validator's reply past a limit fails the report, and an agent's is a fault", () => {
    const reason = fill("a", LIMITS.replyBytes);
    const passing = JSON.stringify({ reason, criteria: [{ index: 1, met: true, evidence: "Shown." }] });
    expect(readValidation(passing, PROMPT, CONTRACT)).toMatchObject({
      kind: "clear",
      value: { outcome: "failed", reason: expect.stringContaining("1,048,576 bytes") },
    });
    expect(readReply(PlannerReply, JSON.stringify({ action: "submit", reason }), PROMPT)).toEqual({
      kind: "clear",
      value: { fault: "it has more than 1,048,576 bytes" },
    });
  });

  test("a validator's failure stands whatever is in retry_from", () => {
    const reply = JSON.stringify({ criteria: [{ index: 1, met: false }], retry_from: { toString: 1 } });
    expect(readValidation(reply, PROMPT, CONTRACT).value).toMatchObject({
      outcome: "failed",
      retry_from: null,
    });
  });
});

const MARKS = ["\u0301", "\u0323", "\uFF9E", "\u0F73", "\uFE0F", "\u200B"];
const DRESS = [
  ...'> # - * _ ` ``` | [ ] ( : . , " \\ { } <q> <!-- --> 1. a'.split(" "),
  " ",
  "\t",
  "\n",
  "\r",
];
const WORDS = [
  "verdict",
  "Blocker",
  "none",
  "must ",
  "please ",
  "with ",
  "not ",
  "condition",
  '"verdict":',
  '{"a":',
];
const BITS = [...MARKS, ...DRESS, ...WORDS, "> # a\nb\n", "[a]: b\n", "|-"];

describe("growth", () => {
  const marks = (size: number) => `a${fill("\u0301", size / 2)}${fill("\u0323", size / 2)}`;

  test.each<[string, (size: number) => [reply: string, plan: string]]>([
    ["marks in the plan", (size) => [OK, marks(size)]],
    ["marks in the reply", (size) => [marks(size), "Do it."]],
    ["half-width marks", (size) => [OK, `a${fill("\u0301", size / 2)}${fill("\uFF9E", size / 2)}`]],
    ["quotations that end early", (size) => [fill("> # a\nb\n", size / 2), "Do it."]],
    ["tags after a long indent", (size) => [`a\n${fill(" ", size / 2)}${fill("<q>", size / 2)}`, "Do it."]],
    [
      "a near copy of the plan",
      (size) => [`LGTM\n${fill("lgtm", 300)}x${fill("lgtm", size / 4)}`, fill("lgtm", size)],
    ],
  ])("is linear for %s", (_, make) =>
    expectLinear(make, ([reply, plan]) => readReview(reply, promptFor(plan))),
  );

  test("no text without an approving word approves, and each is read in linear time", () =>
    fuzzGrowth(BITS, (reply) => expect(approves(reply)).toBe(false), { size: 24_000 }));

  test("no text after a refusal turns it into an approval", () =>
    fuzzGrowth(
      [...BITS, "\nVERDICT: APPROVE\n", "LGTM"],
      (rest) => expect(approves(`VERDICT: REQUEST CHANGES\n\n${rest}`)).toBe(false),
      { size: 24_000, runs: 60, seed: 2 },
    ));

  test("no plan keeps a reviewer from approving in its own words, or slows the reading", () =>
    fuzzGrowth(BITS, (plan) => expect(approves(OK, promptFor(plan))).toBe(true), { runs: 60, seed: 3 }));

  test("the validator's and the planner's readers are linear, and pass no garbage", () =>
    fuzzGrowth(
      [...DRESS, '{"criteria":[', '{"action":', "{},", "0,", "]}"],
      (reply) => {
        expect(readValidation(reply, PROMPT, CONTRACT).value?.outcome).not.toBe("passed");
        expect(readReply(PlannerReply, reply, PROMPT).value?.reply).toBeUndefined();
      },
      { runs: 60 },
    ));
});

test("a long run of invisible marks hides no refusal", () => {
  expect(approves(`REJECT${"\uFE0F".repeat(100)}ED\n\n${OK}`)).toBe(false);
});

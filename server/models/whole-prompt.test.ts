import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readEnv } from "@/server/env";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { approve, counted, startMockModels, status } from "@/test/harness/models";
import { createModels } from "./index";

const mock = await startMockModels();
const folder = mkdtempSync(join(tmpdir(), "countersign-whole-"));
afterAll(async () => {
  await mock.close();
  rmSync(folder, { recursive: true });
});

const APPROVAL = JSON.stringify(approve());
const SENTENCE = "Back up the orders table, then add the column and check the row counts. ";
const promptOf = (characters: number, unit = SENTENCE) =>
  reviewPrompt({
    anchor: null,
    conventions: "",
    plan: unit.repeat(Math.ceil(characters / unit.length)),
    attachments: [],
    findings: [],
  }).join("");
const tokensOf = (text: string) => Math.ceil(text.length / 4);

function reviewer(name = "compatible:house", variables = {}) {
  mock.checks.length = 0;
  const env = readEnv({
    PATH: process.env.PATH,
    COUNTERSIGN_DATA: folder,
    ...mock.variables(name),
    ...variables,
  });
  const models = createModels(env, { backoffMs: 0 });
  return (prompt: string) =>
    models.ask(
      { prompt, schema: ReviewReply, read: (reply) => readReview(reply, prompt), repository: null },
      models.reviewers,
      new AbortController().signal,
    );
}

/** A server that approves everything, and reports `count` of each prompt. */
function serverCounting(count: (prompt: string) => number, output?: number) {
  mock.script(
    ({ prompt }) => counted(count(prompt), APPROVAL, output),
    ({ prompt }) => counted(count(prompt), "OK"),
  );
}

/** How many of a prompt's tokens each kind of server keeps. */
const CUTS = {
  "keeps half of its context, as Ollama does": (tokens, context) =>
    tokens < context ? tokens : (context >> 1) + 2,
  "fills its context, as older Ollama does": (tokens, context) => Math.min(tokens, context),
  "leaves room for a reply": (tokens, context) => Math.min(tokens, context - 300),
};

describe.each(Object.entries(CUTS))("a server that %s", (_, keep) => {
  test("approves no prompt that it cut, and every prompt that fits", async () => {
    const contexts = fc.oneof(fc.constantFrom(2048, 4096, 8192), fc.integer({ min: 3000, max: 9000 }));
    const shares = fc.array(fc.constantFrom(0.3, 0.5, 0.75, 1.001, 1.05, 2, 9), {
      minLength: 1,
      maxLength: 3,
    });
    const tokenizers = fc.constantFrom(3.5, 4, 5);
    await fc.assert(
      fc.asyncProperty(contexts, shares, tokenizers, async (context, sizes, charactersEach) => {
        const count = (text: string) => Math.ceil(text.length / charactersEach);
        serverCounting((text) => keep(count(text), context));
        const ask = reviewer();
        for (const share of sizes) {
          const prompt = promptOf(Math.max(1, share * context * charactersEach - promptOf(0).length));
          expect((await ask(prompt)).kind).toBe(share > 1 ? "too_long" : "answer");
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});

test.each(["openai:a", "anthropic:a", "google:a", "compatible:a"])(
  "%s at another address is checked, and the cause says what to do",
  async (name) => {
    serverCounting((text) => Math.min(tokensOf(text), 2050));
    expect(await reviewer(name)(promptOf(40_000))).toMatchObject({
      kind: "too_long",
      cause: expect.stringMatching(/read 2050 tokens.*OLLAMA_CONTEXT_LENGTH/),
      tokens: { input: 3 * 2050 },
    });
  },
);

test("dense text that is cut is caught, although its count looks ample", async () => {
  const ask = reviewer();
  serverCounting((text) => (text.length < 8192 ? text.length : 4098));
  expect((await ask(promptOf(7500 - promptOf(0).length))).kind).toBe("answer");
  expect((await ask(promptOf(8000, "qzxj vkwp "))).kind).toBe("too_long");
});

test("a reply that pushed the prompt out of the context counts as a cut", async () => {
  serverCounting((text) => Math.min(tokensOf(text), 4096), 2000);
  expect((await reviewer()(promptOf(10_000))).kind).toBe("too_long");
});

test("a cut prompt is caught where the count leaves out cached tokens", async () => {
  for (const uncached of [1, 900]) {
    mock.script(
      () => counted(uncached, APPROVAL),
      () => counted(2050, "OK"),
    );
    expect((await reviewer()(promptOf(40_000))).kind).toBe("too_long");
  }
});

let turn = 0;
test.each([
  ["packs text very tightly", (text) => text.length >> 4],
  ["needs a token for each character", (text) => text.length],
  ["leaves out cached tokens", (text) => (text.startsWith("You are") ? 300 : tokensOf(text))],
  ["spreads calls over providers", (text) => tokensOf(text) + (turn++ % 2 ? 0 : 300)],
  ["reports a placeholder", () => 10],
  ["reports one figure for everything", () => 4096],
  ["counts nothing", () => 0],
])("an honest server that %s is believed", async (_, count) => {
  serverCounting(count);
  expect((await reviewer()(promptOf(20_000))).kind).toBe("answer");
});

test("a server that refuses the longer prompt has not cut the shorter one", async () => {
  mock.script(
    () => APPROVAL,
    () => status(400, {}, "The prompt is longer than the maximum model length"),
  );
  expect((await reviewer()(promptOf(20_000))).kind).toBe("answer");
});

test("a check that fails is an outage, and one that is refused its limit on output goes without", async () => {
  mock.script(
    () => APPROVAL,
    () => status(503),
  );
  expect((await reviewer()(promptOf(20_000))).kind).toBe("outage");
  mock.script(
    () => APPROVAL,
    ({ body }) => (body.max_tokens ? status(400, {}, "Unsupported parameter") : "OK"),
  );
  expect((await reviewer()(promptOf(20_000))).kind).toBe("answer");
});

test("an honest server is checked only at a size that it has not held before", async () => {
  serverCounting(tokensOf);
  const ask = reviewer();
  for (const characters of [100, 21_000, 21_000, 9000]) await ask(promptOf(characters));
  expect(mock.checks).toHaveLength(1);
});

test.each([
  ["all of it", (text) => text, "answer"],
  ["its end", (text) => text.slice(-16_000), "too_long"],
  ["its start", (text) => text.slice(0, 16_000), "too_long"],
  ["its start and its end", (text) => text.slice(0, 8000) + text.slice(-8000), "too_long"],
])("where nothing is counted, a model that is shown %s", async (_, shown, kind) => {
  mock.script(
    () => counted(0, APPROVAL),
    ({ prompt }) => counted(0, String(shown(prompt).match(/CHECK CODE: \w+/g))),
  );
  expect((await reviewer()(promptOf(20_000))).kind).toBe(kind);
});

test.each([
  ["cat", "answer"],
  ["tail -c 16000", "too_long"],
])("a command whose model reads as %s does", async (reading, kind) => {
  const COUNTERSIGN_REVIEW_COMMAND = `${reading} | grep "CHECK CODE:" || echo LGTM`;
  expect((await reviewer("command:meta", { COUNTERSIGN_REVIEW_COMMAND })(promptOf(20_000))).kind).toBe(kind);
});

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { expectLinear, fill, fuzzGrowth } from "@/test/growth";
import { savePlan, withSavedPlan } from "./codex-plan-file";
import { planInTranscript } from "./codex-transcript";
import { escalationIn, rebuttalsIn, withoutEscalation } from "./markers";
import { addWarning, readWithoutWarning } from "./plan-file";
import { proposedPlan } from "./proposed-plan";
import { readEvent } from "./read-event";
import { looksLikeRevision } from "./same-work";

const SEEDED = { seed: 12, numRuns: 200 };
const [OPEN, CLOSE] = ["<proposed_plan>", "</proposed_plan>"];

/** One line, with the characters that some readers take for a line's end. */
const sentence = fc
  .array(fc.constantFrom("step", " ", "\u2028", "\u2029", "\u0085", "计", "😀", '"', "\\", "}", "{"), {
    maxLength: 8,
  })
  .map((bits) => `Do ${bits.join("")}.`);

function inPieces(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}

describe("the event", () => {
  test("is read as soon as it is whole, however it is cut, from an input that stays open", async () => {
    const events = fc
      .dictionary(sentence, fc.oneof(sentence, fc.jsonValue()))
      .map((event) => JSON.stringify(event));
    const leads = fc.constantFrom("", "\uFEFF", " \r\n");
    await fc.assert(
      fc.asyncProperty(leads, events, fc.integer({ min: 1, max: 40 }), async (lead, json, size) => {
        const input = new PassThrough();
        for (const piece of inPieces(Buffer.from(`${lead}${json}\n`), size)) input.write(piece);
        expect(await readEvent(input)).toEqual(JSON.parse(json));
      }),
      SEEDED,
    );
  });

  test.each([
    ["a list", Buffer.from('[{"a":1}]'), "not a JSON object"],
    ["half an object", Buffer.from('{"a":"}'), "not a JSON object"],
    ["UTF-16", Buffer.from('{"a":1}', "utf16le"), "UTF-8"],
    ["too much", Buffer.alloc(17 * 2 ** 20, " "), "larger than 16 MB"],
  ])("%s is refused", async (_, bytes, cause) => {
    await expect(readEvent(Readable.from([bytes]))).rejects.toThrow(cause);
  });

  test("that stops midway is given up", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const reading = readEvent(new PassThrough());
    vi.runAllTimers();
    await expect(reading).rejects.toThrow("did not arrive whole");
  });

  test("takes linear time", () =>
    fuzzGrowth(['{"a":', '"', "\\", "}", "{", "[", " ", "é"], (text) =>
      readEvent(Readable.from(inPieces(Buffer.from(`{"a":${text}`), 64))).catch(() => {}),
    ));
});

describe("a proposed plan", () => {
  const code = fc
    .tuple(
      fc.constantFrom("```", "~~~", "````"),
      fc.array(fc.oneof(sentence, fc.constantFrom(OPEN, CLOSE, "``", `  ${OPEN}`))),
    )
    .map(([fence, lines]) => [`${fence}text`, ...lines, fence].join("\n"));
  const mention = fc.constantFrom(`Write ${OPEN} first.`, `A\u2028${OPEN} in a line.`);
  const prose = fc
    .array(fc.oneof(sentence, code, mention), { maxLength: 5 })
    .map((parts) => parts.join("\n"));
  const nested = fc.constantFrom("", `    ${OPEN}\n    Indented.\n    ${CLOSE}\n`, `End it with ${CLOSE}\n`);
  const plan = fc.tuple(prose, nested, prose).map((parts) => `# Plan\n${parts.join("\n")}\nThe last step.`);

  test("is taken whole, whatever tags it or the text before it quotes", () =>
    fc.assert(
      fc.property(
        prose,
        fc.boolean(),
        plan,
        fc.constantFrom("\n", "\r\n", "\r"),
        (before, drafted, text, end) => {
          const draft = drafted ? `${OPEN}\nA draft.\n${CLOSE}\n` : "";
          const message = `${before}\n${draft}${OPEN}\n${text}\n${CLOSE}\nShall I?`;
          expect(proposedPlan(message.replaceAll("\n", end))).toBe(text.replaceAll("\n", end));
        },
      ),
      SEEDED,
    ));

  test("is not found where tags are only quoted", () =>
    fc.assert(
      fc.property(prose, (text) => proposedPlan(text) === undefined),
      SEEDED,
    ));

  test.each([
    ["an unclosed plan", `${OPEN}\nFirst.\nLast.`],
    ["an unclosed fence", `${OPEN}\nFirst.\n\`\`\`\n${CLOSE}\n${OPEN}\nLast.\n${CLOSE}`],
    ["a fence left open before it", `\`\`\`\n${OPEN}\nFirst.\nLast.\n${CLOSE}`],
    ["a fence in a fence", `${OPEN}\nFirst.\n\`\`\`md\n\`\`\`js\n\`\`\`\n${CLOSE}\n\`\`\`\nLast.\n${CLOSE}`],
    ["a fence in a list item", `${OPEN}\nFirst.\n- \`\`\`\n${CLOSE}\n${OPEN}\n  \`\`\`\nLast.\n${CLOSE}`],
  ])("loses nothing to %s", (_, message) => {
    expect(proposedPlan(message)).toMatch(/^First\..*Last\./s);
  });

  test("takes linear time", async () => {
    const bits = [OPEN, CLOSE, "\n", "\r", " ", "`", "~~~", "- ", "1", "a", "\u2028"];
    await fuzzGrowth(bits, (text) => proposedPlan(`${OPEN}\n${text}`));
    await fuzzGrowth(
      ["Carry out the approved plan in ", "/countersign-plan-", "`", "a", "\n"],
      withSavedPlan,
    );
  });
});

describe("a transcript", () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-transcripts-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  let saved = 0;
  function save(lines: (object | string)[]): string {
    const path = join(folder, `${saved++}.jsonl`);
    writeFileSync(
      path,
      lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n"),
    );
    return path;
  }
  const start = (turn_id: string) => ({ type: "turn_context", payload: { turn_id } });
  const item = (turn_id: string, text: string) => ({
    type: "event_msg",
    payload: { type: "item_completed", turn_id, item: { type: "Plan", text } },
  });
  const message = (role: string, plan: string) => ({
    type: "response_item",
    payload: { role, content: [{ text: `${OPEN}\n${plan}\n${CLOSE}` }] },
  });

  test("gives this turn's last plan, however much stands before and after it", () => {
    const noise = fc.array(
      fc.oneof(
        fc.constantFrom(
          "",
          "null",
          '{"turn_id": "half',
          '"proposed_plan"',
          message("user", "Not the model's."),
        ),
        fc.constantFrom(10, 300_000).map((size) => ({ payload: { output: fill("é", size) } })),
      ),
      { maxLength: 3 },
    );
    const forms = fc.constantFrom("item", "message", "both", "none");
    fc.assert(
      fc.property(noise, noise, sentence, forms, (before, after, plan, form) => {
        const presented = {
          item: [item("now", "A draft."), item("now", plan)],
          message: [message("assistant", plan)],
          both: [item("now", plan), message("assistant", plan)],
          none: [],
        }[form];
        const old = [start("old"), item("old", "Old."), message("assistant", "Old.")];
        const path = save([...before, ...old, ...before, start("now"), ...presented, ...after]);
        expect(planInTranscript(path, "now")).toBe(form === "none" ? undefined : plan);
        rmSync(path);
      }),
      { ...SEEDED, numRuns: 80 },
    );
  });

  test("gives the whole message where Codex cut its plan item at a quoted tag", () => {
    const plan = `First.\n\`\`\`\n${CLOSE}\n\`\`\`\nDrop the table.`;
    expect(planInTranscript(save([item("now", "First.\n```\n"), message("assistant", plan)]), "now")).toBe(
      plan,
    );
  });

  test.each([
    ["one long plan", (size: number) => [item("now", fill("step\u2028", size))]],
    ["many plans", (size: number) => Array(Math.ceil(size / 200)).fill(message("assistant", "A plan."))],
    ["many broken lines", (size: number) => Array(Math.ceil(size / 400)).fill('{"turn_id"')],
  ])("with %s takes linear time", (_, linesOf) =>
    expectLinear(
      (size) => save([start("now"), ...linesOf(size)]),
      (path) => planInTranscript(path, "now"),
      2_000_000,
    ),
  );
});

describe("a plan's file", () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-plans-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const text = fc
    .array(fc.oneof(sentence, fc.constantFrom("\n", "\r\n", "\r", "⚠ **", "> ")))
    .map((bits) => `${bits.join("")}End.`);

  test("is as it was once a warning has been put in and read out", () =>
    fc.assert(
      fc.asyncProperty(text, sentence, async (plan, headline) => {
        const path = join(folder, "plan.md");
        writeFileSync(path, plan);
        await addWarning(path, headline);
        expect([await readWithoutWarning(path), readFileSync(path, "utf8")]).toEqual([plan, plan]);
      }),
      { ...SEEDED, numRuns: 60 },
    ));

  test("stands in for the line that names it, and what is around that line stays", () => {
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    return fc.assert(
      fc.asyncProperty(text, text, text, async (before, plan, after) => {
        const line = savePlan(plan);
        expect(await withSavedPlan(`${line}\n`)).toBe(plan);
        expect(await withSavedPlan(`${before}\n${line}\n${after}`)).toBe(`${before}\n${plan}\n${after}`);
      }),
      { ...SEEDED, numRuns: 60 },
    );
  });
});

describe("markers", () => {
  const open = [{ id: "F1", status: "open", history: [] }];

  test("are whole lines, which only a line feed or a return starts or ends", () => {
    const margin = fc.constantFrom("", "- ", "> **", "  `");
    fc.assert(
      fc.property(sentence, margin, fc.constantFrom("\n", "\r\n", "\r"), (text, lead, end) => {
        const quoted = `See\u2028Countersign-Escalate: no\u2029Countersign-Rebut F1: no${end}`;
        const plan = `${lead}Countersign-Rebut F1: ${text}${end}${lead}countersign-escalate: ${text}${end}${quoted}`;
        expect([rebuttalsIn(plan, open), escalationIn(plan)]).toEqual([[{ id: "F1", text }], text]);
        expect(withoutEscalation(plan)).toBe(`${lead}Countersign-Rebut F1: ${text}${end}${end}${quoted}`);
      }),
      SEEDED,
    );
  });

  test("take linear time", () => {
    const bits = [
      "Countersign-Rebut",
      "Countersign-Escalate:",
      " F1",
      "1",
      " ",
      "*",
      "`",
      "-",
      ":",
      "\n",
      "\u2028",
    ];
    return fuzzGrowth(bits, (text) => [rebuttalsIn(text, open), escalationIn(text), withoutEscalation(text)]);
  });
});

describe("the same work", () => {
  const steps = fc.uniqueArray(fc.uuid(), { minLength: 8, maxLength: 30 });
  const inOtherScript = (text: string) =>
    text.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0x4e00));

  test("is a plan with a step changed and its layout redone, and not another plan", () =>
    fc.assert(
      fc.property(steps, (lines) => {
        const plan = lines.join("\n");
        const revised = [...lines.slice(1), "A new step."].join(" \r\n\r\n").toUpperCase();
        expect([looksLikeRevision(plan, revised), looksLikeRevision(plan, inOtherScript(plan))]).toEqual([
          true,
          false,
        ]);
      }),
      { ...SEEDED, numRuns: 50 },
    ));

  test("takes linear time", () =>
    fuzzGrowth([" ", "\n", "a", "İ", "😀", "\u0301"], (text) => looksLikeRevision(text, `${text}.`), {
      runs: 25,
    }));
});

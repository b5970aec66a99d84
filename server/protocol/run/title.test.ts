import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzGrowth } from "@/test/growth";
import { ownTitle, titleOfPlan } from "./title";

test.each([
  ["\uFEFF# Move the `users` table\r\nFirst…", "Move the users table"],
  ['---\ntitle: "Quoted title"\n---\n# Heading', "Quoted title"],
  ["\n\nJust words.\nMore.", "Just words."],
  ["Rotate things.\n```sh\n# ssh to db-7\ntitle: secret\n```", "Rotate things."],
  ["Intro\n~~~\n# comment\n~~~\n<!--\n# hidden\n-->\n## Real", "Real"],
  ["Cut off.\n````\n```\n# comment", "Cut off."],
  ["---\n# comment\nowner: ops\n---\n# Heading", "Heading"],
  [{ master: { tasks: [{ id: 1, title: "Set up the project" }] } }, "Set up the project"],
  [{ steps: [1, 2] }, "Untitled plan"],
  [{ title: " ", name: "Named" }, "Named"],
  ['{\n  "steps": []\n}', "Untitled plan"],
  ["---\nowner: ops\n---\n\nReads are slow.", "Reads are slow."],
  ["---\ntitle:\nowner: ops\n---\n# Heading", "Heading"],
  ["---\ntitle: Fix: the index\n---", "Fix: the index"],
  ["---\ntitle: 'It''s \"slow\"'\n---", 'It\'s "slow"'],
  ['# Rename "users"', 'Rename "users"'],
  ["=====\n<div>\nReads are slow.", "Reads are slow."],
])("%j is called %s", (plan, title) => {
  expect(titleOfPlan(plan)).toBe(title);
});

const TITLED = [
  "---\ntitle: >\n  Add an\n  index\nowner: ops\n---\n\nReads are slow.",
  "---\ntitle: |- # a note\n  Add an index\n---",
  "---\ntitle:\n  Add an index\n...\n",
  '---\ntitle: "Add an\n  index" # a note\n---',
  "--- \nTitle: Add an index # a note\n--- \n# Context",
  "---\nname: Add an index\ntodos:\n  - title: First\n---\nReads are slow.",
  `---\n${"# a note\n".repeat(1000)}---\n# Add an index`,
  '+++\ntitle = "Add an index"\n+++',
  "title: >-\n  Add an index\nsteps: []",
  '{\n  "title": "Add an index",\n  "steps": []\n}',
  '{"steps": [{"name": "First"}], "id": 1234567890123456789, "title": "Add an index"}',
  '[{"title": "Add an index"}]',
  '{\n  // a note\n  "title": "Add an index",\n}',
  '```json\n{"title": "Add an index"}\n```',
  "# ---\n# [Add an index](https://example.com)\nReads are slow.",
];

test("a title is found in each form, however the file was saved", () => {
  const start = fc.constantFrom("", "\uFEFF", "\n", "\n".repeat(5000));
  fc.assert(
    fc.property(
      fc.constantFrom(...TITLED),
      start,
      fc.constantFrom("\n", "\r\n", "\r", "  \n"),
      (plan, before, ending) => {
        const saved = (before + plan).replaceAll("\n", ending);
        expect([titleOfPlan(saved), ownTitle(saved)]).toEqual(["Add an index", "Add an index"]);
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});

test("any text gets one short line, in linear time", () => {
  const bits = [
    ..."--- +++ title: > | # \" ' \\ { [ ]( ``` <!-- a : \u0301".split(" "),
    " ",
    "\n",
    "\r",
    '{"title":',
  ];
  return fuzzGrowth([...bits, "---\n", "> # a\nb\n"], (plan) =>
    expect(titleOfPlan(plan)).toMatch(/^\S.{0,119}$/u),
  );
});

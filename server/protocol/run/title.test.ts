import { expect, test } from "vitest";
import { titleOfPlan } from "./title";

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
])("%j is called %s", (plan, title) => {
  expect(titleOfPlan(plan)).toBe(title);
});

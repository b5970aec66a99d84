import { expect, test } from "vitest";
import { titleOfPlan } from "./title";

test.each([
  ["\uFEFF# Move the `users` table\r\nFirst…", "Move the users table"],
  ['---\ntitle: "Quoted title"\n---\n# Heading', "Quoted title"],
  ["\n\nJust words.\nMore.", "Just words."],
  [{ master: { tasks: [{ id: 1, title: "Set up the project" }] } }, "Set up the project"],
  [{ steps: [1, 2] }, "Untitled plan"],
])("%j is called %s", (plan, title) => {
  expect(titleOfPlan(plan)).toBe(title);
});

import { expect, test } from "vitest";
import { destination } from "./auth";

const HERE = "https://gate.example";

test("a link on this site is followed with its query", () => {
  expect(destination("/runs/1?tab=changes", HERE)).toBe(`${HERE}/runs/1?tab=changes`);
});

test.each([
  null,
  "//other.example",
  "/\\other.example",
  "/\t/other.example",
  "/.//other.example",
  "https://gate.example.other.example/",
  "https://gate.example@other.example/",
  "blob:https://gate.example/1",
  "javascript:alert(1)",
  "http://",
])("%j never leads off the site", (next) => {
  expect(destination(next, HERE).startsWith(`${HERE}/`)).toBe(true);
});

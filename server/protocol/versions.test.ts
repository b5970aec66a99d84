import { expect, test } from "vitest";
import { VERSION } from "@/local/build";
import { fitOf, isVersion } from "./versions";

test.each([
  ["1.4.2", "fits"],
  ["1.4.9", "fits"],
  ["1.4.2-rc.1", "fits"],
  ["1.4.1", "behind"],
  ["1.2.3", "behind"],
  ["1.2.2", "too_old"],
  ["0.9.9", "too_old"],
  ["1.5.0", "too_new"],
  ["1.10.0", "too_new"],
  ["2.0.0", "too_new"],
])("to a server of 1.4.2 that supports 1.2.3, a command of %s: %s", (command, fit) => {
  expect(fitOf(command, "1.4.2", "1.2.3")).toBe(fit);
});

test("a server fits the command that it hands out", () => {
  expect(isVersion(VERSION)).toBe(true);
  expect(fitOf(VERSION, VERSION)).toBe("fits");
});

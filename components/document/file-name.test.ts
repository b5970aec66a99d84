import { expect, test } from "vitest";
import { fileName } from "./file-name";

test.each([
  ["out/timings.md", "timings.md"],
  ["..\\..\\run.bat", "run.md"],
  ["invoice.exe.html", "invoice-exe.md"],
  ["Größe \u202Egpj.md", "Größe-gpj.md"],
  ["../", "document.md"],
])("a document from %s is saved as %s", (source, expected) => {
  expect(fileName(source, "md")).toBe(expected);
});

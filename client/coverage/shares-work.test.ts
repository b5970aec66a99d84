import { expect, test } from "vitest";
import { changedFile } from "@/test/sample-evidence";
import { workSharedWith } from "./shares-work";

const adding = (path: string, ...lines: string[]) => changedFile(path, lines.join("\n+"));
const changing = (path: string, diff: string) => changedFile(path, diff, { diff: `@@ -1 +1 @@\n${diff}\n` });
const calls = (name: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${name}(${index});`);
const large = [
  adding("a.js", ...calls("open", 6)),
  adding("b.js", ...calls("log", 20)),
  adding("c.js", "import a;", "}"),
];
const logo = changedFile("logo.png", "bytes", { diff: "" });
const bump = changing("package.json", "-version: 1.0\n+version: 2.0");

test.each([
  [
    "most of it, indented anew",
    large,
    [adding("b.js", ...calls("  log ", 14))],
    { paths: ["b.js"], most: true },
  ],
  ["half of one file", large, [adding("a.js", ...calls("open", 3))], { paths: ["a.js"], most: false }],
  [
    "a new file that was moved",
    large,
    [{ ...large[0], path: "src/a.js" }],
    { paths: ["src/a.js"], most: false },
  ],
  ["a change of one line", [bump], [bump], { paths: ["package.json"], most: true }],
  ["an unread file as it was left", [logo], [logo], { paths: ["logo.png"], most: true }],
  [
    "a removal",
    [changing("a.js", "-check(user);")],
    [changing("a.js", "-check(user);\n+other();")],
    { paths: ["a.js"], most: true },
  ],
  ["only an import and a brace", large, [adding("c.js", "import a;", "}")], undefined],
  [
    "another change to the same line",
    [bump],
    [changing("package.json", "-version: 1.0\n+version: 1.1")],
    undefined,
  ],
  ["the opposite change", [bump], [changing("package.json", "-version: 2.0\n+version: 1.0")], undefined],
])("a change that holds %s", (_, theirs, ours, shared) => {
  expect(workSharedWith(ours)(theirs)).toEqual(shared);
});

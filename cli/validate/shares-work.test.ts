import { expect, test } from "vitest";
import { changedFile } from "@/test/sample-evidence";
import { workSharedWith } from "./shares-work";

const adding = (path: string, ...lines: string[]) => changedFile(path, lines.join("\n+"));
const theirs = [
  adding("a.js", "open(door);", "log(door);", "}"),
  changedFile("logo.png", "bytes", { diff: "" }),
];

test.each([
  [true, "half of a file's lines, indented anew", adding("a.js", "  open( door );", "other();")],
  [true, "those lines in another file", adding("b.js", "open(door);", "log(door);")],
  [true, "an unread file as it was left", changedFile("logo.png", "bytes", { diff: "" })],
  [false, "only a brace", adding("a.js", "}", "other();")],
  [
    false,
    "the opposite change",
    changedFile("a.js", "", { diff: "@@ -1,2 +0,0 @@\n-open(door);\n-log(door);\n" }),
  ],
])("it is %s that a change holds earlier work, given %s", (holds, _, file) => {
  expect(workSharedWith([file])(theirs)).toBe(holds);
});

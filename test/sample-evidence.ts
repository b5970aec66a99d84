import { sha256 } from "@/server/protocol/digest";

/** Small, valid evidence for tests that need no real checkout. */

const gitId = (content: string) => sha256(content).slice(0, 40);

export const CHECKOUT = {
  repository: "https://git.example.com/shop.git",
  branch: "main",
  commit: gitId("c"),
};
export const BASE = { ...CHECKOUT, tree: gitId("base") };

export function changedFile(path: string, content: string, fields: object = {}) {
  return {
    path,
    renamed_from: null,
    before: null,
    after: { mode: "100644", id: gitId(content) },
    bytes: content.length,
    diff: `@@ -0,0 +1 @@\n+${content}\n`,
    unread: null,
    inherited: false,
    ...fields,
  };
}

export function check(outcome = "passed", command = "npm test") {
  const exit_code = { passed: 0, failed: 1 }[outcome] ?? null;
  return {
    command,
    outcome,
    exit_code,
    duration_ms: 1200,
    output: `The tests ${outcome}.`,
    changed_files: [],
  };
}

/** A change that writes `content` to one file. */
export function evidence(content = "limit()", checks = [check()], fields: object = {}) {
  const files = [changedFile("src/limit.js", content)];
  return { base: BASE.tree, result: gitId(content), files, files_left_out: 0, checks, signs: [], ...fields };
}

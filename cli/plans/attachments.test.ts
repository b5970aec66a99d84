import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Gate, startGate } from "@/test/command";
import { citedFiles } from "./citations";

let gate: Gate;
let cwd: string;

beforeAll(async () => {
  gate = await startGate();
  cwd = join(gate.box.home, "shop");
  const write = (name: string, content: string | Uint8Array = `The text of ${name}.`) =>
    gate.box.write(`shop/${name}`, content);
  for (const name of ["AGENTS.md", "src/cart.ts", "src/unnamed.ts", "docs/big idea.md"]) write(name);
  for (const name of [".env", "forced.key", "../outside.txt"]) write(name, "PRIVATE");
  write(".gitignore", ".env\n*.key\n");
  write("logo.png", Uint8Array.of(0x89, 0xff));
  symlinkSync("../outside.txt", join(cwd, "to-outside.txt"));
  symlinkSync(".env", join(cwd, "to-ignored.txt"));
  symlinkSync("..", join(cwd, "up"));
  for (const words of [["init"], ["add", "."], ["add", "-f", "forced.key"]])
    execFileSync("git", words, { cwd, stdio: "pipe" });
  write("untracked.ts");
  write(
    "plan.md",
    "Change cart.ts:12 as `docs/big idea.md` says. See .env, forced.key, ../outside.txt, to-outside.txt, to-ignored.txt, up/outside.txt, logo.png and untracked.ts.",
  );
});
afterAll(() => gate.stop());

const review = (...flags: string[]) =>
  gate.box.run(["review", "plan.md", "--new", "--json", "--attach", ...flags], { cwd });

test("with no value: the conventions and the tracked files that the plan cites, and nothing private", async () => {
  const { stdout, stderr } = await review();
  const run = JSON.parse(stdout);
  expect(run.rounds[0].saw.attachments.toSorted()).toEqual(["AGENTS.md", "docs/big idea.md", "src/cart.ts"]);
  expect(run.repository).toBe(cwd);
  expect(gate.models.calls.at(-1).prompt).toContain("The text of src/cart.ts.");
  expect(gate.models.calls.at(-1).prompt).not.toContain("PRIVATE");
  expect(stderr).toMatch(/Left out.*logo\.png.*not UTF-8/);
});

test("named files go whether or not they are tracked", async () => {
  const { stdout } = await review("untracked.ts", "./src/unnamed.ts");
  expect(JSON.parse(stdout).rounds[0].saw.attachments).toEqual(["untracked.ts", "src/unnamed.ts"]);
});

test.each([
  ".env",
  "forced.key",
  "to-ignored.txt",
  ".git/config",
  "../outside.txt",
  "to-outside.txt",
  "up/outside.txt",
  "src",
])("naming %s is refused", async (file) => {
  expect(await review(file)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Cannot attach") });
});

test.each([
  ["Edit src/a.ts.", ["src/a.ts"]],
  ["See [it](../src/a.ts#L3-L9) and /repo/lib/index.ts:4:2", ["src/a.ts", "lib/index.ts"]],
  ["`app/(shop)/[id]/page.tsx`", ["app/(shop)/[id]/page.tsx"]],
  ["**src\\a.ts**, then Makefile", ["src/a.ts", "Makefile"]],
  ["修改src/a.ts文件", ["src/a.ts"]],
  ["index.ts is ambiguous, data.ts is another file, and we build", []],
])("%s", (text, cited) => {
  const tracked = [
    "src/a.ts",
    "src/index.ts",
    "lib/index.ts",
    "app/(shop)/[id]/page.tsx",
    "Makefile",
    "bin/build",
  ];
  expect(citedFiles(text, "/repo", tracked).toSorted()).toEqual(cited.toSorted());
});

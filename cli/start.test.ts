import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/local/package-root";

test.each(["cli-main.cjs", "cli-program.cjs"])(
  "Node takes the code compiled ahead for %s",
  async (bundle) => {
    const script = `require("./bin/load.js").compile("${bundle}").cachedDataRejected`;

    const { stdout } = await execa(process.execPath, ["--print", script], {
      cwd: PACKAGE_ROOT,
      env: {},
      extendEnv: false,
    });

    expect(stdout).toBe("false");
  },
);

test("the hook's bundle holds nothing that starts a process", () => {
  expect(readFileSync(`${PACKAGE_ROOT}/dist/cli-main.cjs`, "utf8")).not.toContain("child_process");
});

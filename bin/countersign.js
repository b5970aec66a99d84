#!/usr/bin/env node
// CommonJS, by this folder's package.json: an old Node must get as far as the check of its version.

// Codex reads a hook's exit code 2 as "send the model back", and would do so without end.
if (process.argv[2] === "hook" && process.argv[3] === "codex") {
  process.on("exit", (code) => {
    if (code === 2) process.exitCode = 1;
  });
}
require("./check-node.js");

const { existsSync } = require("node:fs");
const { join } = require("node:path");

if (!["cli.js", "hook.cjs"].every((name) => existsSync(join(__dirname, "..", "dist", name)))) {
  require("./cannot-start.js")("Countersign is not built yet. In its folder, run: npm run build");
}

// Next.js, React and the sign-in library read this as they load, and a developer's shell may say otherwise.
process.env.NODE_ENV = "production";
const isHook = process.argv[2] === "hook" && require("../dist/hook.cjs").tryHook(process.argv.slice(3));
if (!isHook) import("../dist/cli.js");

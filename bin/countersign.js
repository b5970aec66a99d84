#!/usr/bin/env node
import { existsSync } from "node:fs";

const command = new URL("../dist/cli.js", import.meta.url);
if (!existsSync(command)) {
  console.error("Countersign is not built yet. In its folder, run: npm run build");
  process.exit(2);
}

// Next.js, React and the sign-in library read this as they load, and a developer's shell may say otherwise.
process.env.NODE_ENV = "production";
await import(command.href);

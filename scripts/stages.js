import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { installDependencies } from "./dependencies.js";
import { generateClient } from "./prisma-client.js";
import { installed, ROOT, run } from "./run.js";

const SHARED_SOURCES = ["package.json", "package-lock.json", "tsconfig.json", "scripts"];

const WIRE_SHAPES = readdirSync(join(ROOT, "server/features"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .flatMap(({ name }) => [`server/features/${name}/wire.ts`, `server/features/${name}/wire`]);

/** Each stage leaves a stamp in its output: the digest of the sources that it was built from. */
export const STAGES = {
  prisma: {
    sources: ["prisma"],
    output: "server/db/generated",
    build: generateClient,
  },
  code: {
    sources: [
      "server",
      "bin",
      "cli",
      "client",
      "local",
      "demo",
      "components/demo/status.ts",
      "tsconfig.client.json",
      "LICENSE",
    ],
    output: "dist",
    announcement: "Building the server and the command…",
    async build() {
      const { bundle } = await import("./bundle.js");
      await bundle();
    },
  },
  pages: {
    sources: ["app", "components", "server/protocol", ...WIRE_SHAPES, "next.config.js", "postcss.config.js"],
    output: process.env.NEXT_DIST_DIR || ".next",
    announcement: "Building the pages…",
    build() {
      const env = { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" };
      run(installed("next"), ["build"], { quiet: true, env });
    },
  },
};

function filesIn(path) {
  const found = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found && !/\.test\.tsx?$/.test(path) ? [path] : [];
  return readdirSync(join(ROOT, path)).flatMap((name) => filesIn(join(path, name)));
}

function digestOf(sources) {
  const hash = createHash("sha256");
  for (const file of [...SHARED_SOURCES, ...sources].flatMap(filesIn).sort()) {
    hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest("hex");
}

/** Builds the stages whose sources have changed, installing dependencies first where they are missing. */
export async function buildStages(stages = Object.values(STAGES), { force = false } = {}) {
  for (const { sources, output, announcement, build } of stages) {
    const stamp = resolve(ROOT, output, ".sources");
    const digest = digestOf(sources);
    if (!force && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) continue;
    installDependencies();
    if (announcement) console.log(announcement);
    rmSync(stamp, { force: true });
    await build();
    writeFileSync(stamp, digest);
  }
}

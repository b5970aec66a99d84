import { installed, run } from "./run.js";

export function generateClient() {
  run(installed("prisma"), ["generate"], {
    quiet: true,
    // Prisma would download a schema engine that `generate` never runs, and ask its makers for news.
    env: { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
  });
}

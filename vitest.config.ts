import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{server,cli,client,local,components,test}/**/*.test.{ts,tsx}"],
    // The workers share one PostgreSQL server, which starts on first use and ends with this process.
    env: { COUNTERSIGN_TEST_OWNER: String(process.pid) },
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: Math.min(availableParallelism(), 8),
    expect: { poll: { timeout: 30_000 } },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});

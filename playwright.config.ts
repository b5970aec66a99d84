import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/test-programs.js";

// The workers share one PostgreSQL server, which starts on first use and ends with this process.
process.env.COUNTERSIGN_TEST_OWNER ??= String(process.pid);

export default defineConfig({
  testDir: "e2e",
  // Each test runs a browser, a server and a database, which is enough for two cores.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    launchOptions: { executablePath: findChromium() },
    screenshot: "only-on-failure",
    trace: "retain-on-failure",
  },
});

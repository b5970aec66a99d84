import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/test-programs.js";

// The workers share one PostgreSQL server, which starts on first use and ends with this process.
process.env.COUNTERSIGN_TEST_OWNER ??= String(process.pid);

export default defineConfig({
  testDir: "e2e",
  // Each test runs a browser, a server and a database, which is enough for two cores.
  workers: 1,
  timeout: 150_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    launchOptions: { executablePath: findChromium() },
    screenshot: "only-on-failure",
    // Recording slows every test, and CI keeps no files.
    trace: process.env.CI ? "off" : "retain-on-failure",
  },
});

// `npm run screenshot` makes the README's opening picture from the demo, in both themes.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { DEMO_PATH, type DemoOrder, type DemoStatus } from "@/components/demo/status";
import { PACKAGE_ROOT } from "@/local/package-root";
import { runDemo } from "@/test/demo-process";
import { findChromium } from "./test-programs.js";

const IMAGES = join(PACKAGE_ROOT, "docs", "images");
const VIEWPORT = { width: 1360, height: 880 };

const demo = await runDemo();
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ baseURL: demo.url, viewport: VIEWPORT });
  const data: DemoOrder = { action: "reach", until: "caught" };
  const { places }: DemoStatus = await (await page.request.post(DEMO_PATH, { data })).json();
  await page.goto(places.caught ?? "");
  await page.getByRole("button", { name: "Close the tour" }).click();
  await page.getByText("was searched").first().waitFor();
  await page.getByRole("treeitem", { selected: true }).waitFor();
  await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });

  mkdirSync(IMAGES, { recursive: true });
  // Playwright's own screenshots have no WebP.
  const devtools = await page.context().newCDPSession(page);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html.${colorScheme}`).waitFor();
    const clip = { x: 0, y: 0, ...VIEWPORT, scale: 1.5 };
    const picture = await devtools.send("Page.captureScreenshot", { format: "webp", quality: 85, clip });
    writeFileSync(join(IMAGES, `run-${colorScheme}.webp`), picture.data, "base64");
    console.log(`Wrote docs/images/run-${colorScheme}.webp`);
  }
} finally {
  await browser.close();
  await demo.stop();
}

// `npm run screenshot` makes the README's opening picture from the demo, in both themes.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { DEMO_PATH, type DemoOrder, type DemoStatus } from "@/components/demo/status";
import { PACKAGE_ROOT } from "@/local/package-root";
import { startDemoProcess } from "@/test/harness/processes";
import { findChromium } from "./test-programs.js";

const VIEWPORT = { width: 1280, height: 880 };

const demo = await startDemoProcess();
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ baseURL: demo.url, viewport: VIEWPORT });
  const data: DemoOrder = { action: "reach", until: "caught" };
  const { places }: DemoStatus = await (await page.request.post(DEMO_PATH, { data })).json();
  await page.goto(places.caught ?? "");
  await page.getByRole("button", { name: "Close the tour" }).click();
  await page.mouse.move(0, 0);
  await page.getByText("was searched").first().waitFor();
  await page.getByRole("treeitem", { selected: true }).waitFor();
  await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html.${colorScheme}`).waitFor();
    const file = `docs/images/screenshot-${colorScheme}.png`;
    await page.screenshot({ path: join(PACKAGE_ROOT, file), animations: "disabled" });
    console.log(`Wrote ${file}`);
  }
} finally {
  await browser.close();
  await demo.stop("SIGINT");
}

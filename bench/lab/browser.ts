import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import { findChromium } from "@/scripts/test-programs.js";
import type { Lab, Site } from "./lab";
import { residentMegabytes } from "./memory";

/** Chromium, signed in. */
export async function openBrowser(lab: Lab, site: Site) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  lab.defer(() => browser.close());
  const context = await browser.newContext({ baseURL: site.url, viewport: { width: 1400, height: 900 } });
  const [name, value] = site.person.headers.cookie.split(/=(.*)/);
  await context.addCookies([{ name, value, url: site.url }]);

  async function tabMegabytes(): Promise<number> {
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    return Math.max(
      ...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => residentMegabytes(id)),
    );
  }
  return { newTab: () => context.newPage(), tabMegabytes };
}

/** Waits, checking at every frame, since Playwright's own waits back off to half a second. */
export async function untilShown(page: Page, selector: string, text: string): Promise<void> {
  await page.waitForFunction(
    ([selector, text]) =>
      [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text)),
    [selector, text],
  );
}

/** The main thread's tasks of over 50 ms during `work`, in ms. The browser reports no shorter ones. */
export async function longTasks(page: Page, work: () => Promise<unknown>): Promise<number[]> {
  await page.evaluate(
    `window.long = []; new PerformanceObserver((list) => long.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" })`,
  );
  await work();
  return page.evaluate("new Promise((resolve) => setTimeout(() => resolve(long), 200))");
}

/** Turns the wheel where the mouse is, until `end` by `performance.now()`. */
export async function scrollUntil(page: Page, end: number): Promise<void> {
  while (performance.now() < end) {
    await page.mouse.wheel(0, 300);
    await sleep(30);
  }
}

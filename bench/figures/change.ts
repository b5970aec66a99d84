import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { longTasks, openBrowser, scrollUntil, untilShown } from "@/bench/lab/browser";
import { atMost, type Figure, interleave, slowdown, timed } from "@/bench/lab/figure";
import type { Lab, Site } from "@/bench/lab/lab";
import { manyFiles } from "@/test/sample-change";
import { BASE, CHECKOUT, check, evidence } from "@/test/sample-evidence";

/** The Work tab on a large change, in Chromium. */
export async function change(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables);
  const page = await (await openBrowser(lab, site)).newTab();
  const files = manyFiles(1000);
  assert(files.reduce((sum, { diff }) => sum + diff.length, 0) >= 2 * 1024 * 1024);
  const runs = { small: await sentBack(site, files.slice(0, 10)), large: await sentBack(site, files) };

  // The first screen counts as shown once the first file's code is coloured, though that lies below the fold.
  const open = (id: string) =>
    timed(async () => {
      await page.goto(`/runs/${id}`, { waitUntil: "commit" });
      await untilShown(page, "[data-file] .hljs-title", "load0_0");
    });
  const first = await interleave(
    { small: () => open(runs.small), large: () => open(runs.large) },
    lab.quick ? 5 : 21,
  );

  await open(runs.large);
  await sleep(1000);
  const tasks = await longTasks(page, () => scroll(page, lab.quick ? 5 : 20));
  const reached = await page.locator("[data-file]:has(.hljs-title)").last().getAttribute("data-file");
  const passed = files.findIndex(({ path }) => path === reached);
  assert(passed > 10, "The page did not scroll.");
  return [
    slowdown("First screen of a change of 1,000 files and 2 MB, times ten files", first, 1.5),
    atMost(
      "Tasks over 50 ms while scrolling that change",
      tasks.length,
      0,
      `Past ${passed} files. ${tasks.join(" ")}`,
    ),
  ];
}

async function scroll(page: Page, seconds: number): Promise<void> {
  await page.mouse.move(900, 500);
  await scrollUntil(page, performance.now() + seconds * 1000);
}

/** A failed check asks no model, and leaves a person every control. */
async function sentBack({ agent }: Site, files: object[]): Promise<string> {
  const { id } = await agent.post("/runs", {
    scope: "tasks",
    request: "Let loads be aborted.",
    checkout: CHECKOUT,
  });
  await agent.post(`/runs/${id}/base`, { base: BASE, checks: ["npm test"] });
  await agent.post(`/runs/${id}/evidence`, {
    attempt: 1,
    evidence: evidence(id, [check("failed")], { files }),
  });
  return id;
}

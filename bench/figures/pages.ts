import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { longTasks, openBrowser, scrollUntil, untilShown } from "@/bench/lab/browser";
import { atMost, type Figure, interleave, repeat, slowdown, timed } from "@/bench/lab/figure";
import type { Lab, Site } from "@/bench/lab/lab";
import { plan, tree } from "@/bench/lab/workload";
import { report } from "@/test/work";

const ROW = "[role=treeitem]";

/** Large trees and large plans, in Chromium. */
export async function pages(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables);
  const { newTab, tabMegabytes } = await openBrowser(lab, site);
  let page = await newTab();
  const trees = { small: await tree(site.agent, 100), large: await tree(site.agent, 100_000) };
  const compare = <Case>(cases: { small: Case; large: Case }, work: (each: Case) => Promise<number>) =>
    interleave({ small: () => work(cases.small), large: () => work(cases.large) }, lab.quick ? 3 : 11);
  const open = (path: string, selector: string, text: string) =>
    timed(async () => {
      await page.goto(path, { waitUntil: "commit" });
      await untilShown(page, selector, text);
    });

  const firstRows = await compare(trees, ({ id }) => open(`/runs/${id}`, ROW, "Move module 1 "));
  const lastTrace = await compare(trees, ({ id, leaves }) =>
    open(`/runs/${id}?trace=${leaves.at(-1)}`, `${ROW}[aria-selected=true]`, `Move module ${leaves.length} `),
  );
  // The pages loaded so far would otherwise count towards this one's memory.
  await page.close();
  page = await newTab();
  await open(`/runs/${trees.large.id}`, ROW, "Move module 1 ");
  await sleep(1000);
  const tasks = await longTasks(page, () =>
    scrollWhileBusy(page, site, trees.large.leaves, lab.quick ? 5 : 20),
  );
  const megabytes = await tabMegabytes();

  const plans = { small: await revisedPlan(site, 200 * 1024), large: await revisedPlan(site, 2047 * 1024) };
  const render = await compare(plans, (id) => open(`/runs/${id}?tab=plan`, "article", "Phase 1"));
  const diff = await compare(plans, async (id) => {
    await open(`/runs/${id}?tab=plan`, "article", "Phase 1");
    return timed(async () => {
      await page.getByRole("tab", { name: "Changes" }).click();
      await untilShown(page, "ins", "afresh");
    });
  });
  await open(`/runs/${plans.large}?tab=plan`, "article", "Phase 1");
  await page.getByRole("button", { name: "Request changes" }).click();
  await sleep(2000);
  const typing = await longTasks(page, () =>
    page.keyboard.type("Say how this is undone. ".repeat(4), { delay: 30 }),
  );

  return [
    slowdown("First rows of 100,000 traces, times 100", firstRows, 1.5),
    slowdown("A link to the last of 100,000 traces, times 100", lastTrace, 1.5),
    atMost(
      "Tasks over 50 ms while scrolling that tree at 100 events a second",
      tasks.length,
      0,
      tasks.join(" "),
    ),
    atMost("Memory of that tab, MB", megabytes, 300),
    slowdown("Rendering a 2 MB plan, times 200 KB", render, 15),
    slowdown("Its diff, times 200 KB", diff, 15),
    atMost("Tasks over 50 ms while typing beside it", typing.length, 0, typing.join(" ")),
  ];
}

/** A validated report is three events. */
async function scrollWhileBusy(
  page: Page,
  { agent }: Site,
  leaves: string[],
  seconds: number,
): Promise<void> {
  const start = performance.now();
  const reports = repeat(seconds * 34, 8, async (index) => {
    await sleep(Math.max(start + (index * 1000) / 34 - performance.now(), 0));
    await agent.post(`/traces/${leaves[index * 7]}/report`, { attempt: 1, report: report() });
  });
  await page.getByRole("tree").hover();
  await scrollUntil(page, start + seconds * 1000);
  await reports;
}

/** An author of the reviewer's own family, so that it waits for a person. */
async function revisedPlan({ agent }: Site, bytes: number): Promise<string> {
  const text = plan(bytes);
  const { id } = await agent.post("/runs", { scope: "plan", plan: text, author: { model: "llama" } });
  await agent.post(`/runs/${id}/plans`, { plan: text.replace(/^(## Phase \d*00)$/gm, "$1 afresh") });
  return id;
}

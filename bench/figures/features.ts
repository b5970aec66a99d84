import { join } from "node:path";
import { openBrowser, untilShown } from "@/bench/lab/browser";
import { FEATURES, type World } from "@/bench/lab/features";
import { type Figure, interleave, median, reported, spread, timed } from "@/bench/lab/figure";
import { siteWith } from "@/bench/lab/filled-site";
import type { Lab } from "@/bench/lab/lab";
import { plan, tree, VERDICT } from "@/bench/lab/workload";
import { KEY } from "@/test/harness/caller";
import { runCommand } from "@/test/harness/processes";

const SMALL = { runs: 100, traces: 100, branches: 3, planBytes: 4096, textBytes: 1024, batch: 1 };
const LARGE = {
  runs: 50_000,
  traces: 30_000,
  branches: 30,
  planBytes: 2047 * 1024,
  textBytes: 200 * 1024,
  batch: 1000,
};
/** Work that takes seconds is timed less often. */
const SLOW_MS = 500;

/** Every other feature through each interface that has it, with little data and with much. */
export async function features(lab: Lab): Promise<Figure[]> {
  const { variables } = await lab.model();
  const small = await worldOf(lab, variables, SMALL);
  const large = await worldOf(lab, variables, LARGE);
  const figures: Figure[] = [];
  for (const [feature, interfaces] of Object.entries(FEATURES)) {
    for (const [way, use] of Object.entries(interfaces)) {
      const sides = { small: () => timed(() => use(small)), large: () => timed(() => use(large)) };
      let times = await interleave(sides, 1, 0);
      if (!lab.quick) times = await interleave(sides, times.large[0] > SLOW_MS ? 3 : 9, 0);
      const detail = `${spread(times.large, "ms")} against ${spread(times.small, "ms")} with little`;
      figures.push(reported(`${feature}, by ${way}, with much data, ms`, median(times.large), detail));
    }
  }
  return figures;
}

async function worldOf(lab: Lab, variables: object, size: typeof SMALL): Promise<World> {
  const site = await siteWith(lab, size.runs, variables);
  const { agent } = site;
  const page = await (await openBrowser(lab, site)).newTab();
  const folder = lab.folder();
  let files = 0;
  const freshFile = () => join(folder, String(files++));
  const env = { ...site.settings, COUNTERSIGN_URL: site.url, COUNTERSIGN_KEY: KEY };
  const command = async (...words: string[]) => (await runCommand(words, env, { reject: true })).stdout;

  const revision = () => ({ plan: plan(size.planBytes), ...VERDICT });
  const { id, project_id, rounds } = await agent.post("/runs", { scope: "plan", ...revision() });
  for (const _ of [2, 3]) await agent.post(`/runs/${id}/plans`, revision());

  const made = await tree(agent, size.traces, size.branches);
  const text = plan(size.textBytes);
  const context = { content: text, source: "A plan", kind: "log", summary: "A plan" };
  const { ref_id } = await agent.post(`/traces/${made.root}/context`, context);
  // As autovacuum would, sooner or later.
  await site.sql("ANALYZE");
  const exported = freshFile();
  await command("export", made.id, "-o", exported);
  return {
    ...site,
    tree: made,
    reviewed: { id, transcript: rounds[0].transcript },
    project: project_id,
    text,
    ref: ref_id,
    batch: size.batch,
    freshFile,
    exported,
    command,
    async open(path, selector, words) {
      await page.goto(path, { waitUntil: "commit" });
      await untilShown(page, selector, words);
    },
  };
}

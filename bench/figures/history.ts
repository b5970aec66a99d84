import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost, type Figure, interleave, rounded, slowdown, timed } from "@/bench/lab/figure";
import type { Lab, Site } from "@/bench/lab/lab";
import { residentMegabytes } from "@/bench/lab/memory";
import { tree } from "@/bench/lab/workload";
import { runCommand } from "@/test/harness/processes";

/** Linear work gives 1, and quadratic work 10. */
const PER_TRACE = 1.5;
const RESPONSIVE_MS = 1000;

/** Work that follows a whole tree: on 100,000 traces against 10,000. */
export async function history(lab: Lab): Promise<Figure[]> {
  const [small, large] = [await prepare(lab, 10_000), await prepare(lab, 100_000)];
  const scrub = ({ site, run, sequence }: Prepared) =>
    timed(() =>
      site.person.get(`/traces/${run.root}/children?at=${1 + Math.floor(Math.random() * sequence)}`),
    );
  const scrubs = await interleave({ small: () => scrub(small), large: () => scrub(large) }, 31, 10);
  const figures = [slowdown("One step of scrubbing 100,000 traces, times 10,000", scrubs, 10)];

  let slowestInbox = 0;
  for (const [name, work] of Object.entries(WORK)) {
    const [few, many] = [await watched(small, work), await watched(large, work)];
    slowestInbox = Math.max(slowestInbox, many.slowestInbox);
    figures.push(
      atMost(
        `${name}: time for each of 100,000 traces, times 10,000`,
        many.ms / few.ms / 10,
        PER_TRACE,
        `${rounded(many.ms)} ms against ${rounded(few.ms)} ms; the inbox took up to ${rounded(many.slowestInbox)} ms`,
      ),
      atMost(
        `${name}: peak memory at 100,000 traces, times 10,000`,
        many.megabytes / few.megabytes,
        10,
        `${rounded(many.megabytes)} MB against ${rounded(few.megabytes)} MB`,
      ),
    );
  }
  return [...figures, atMost("Slowest inbox page meanwhile, ms", slowestInbox, RESPONSIVE_MS)];
}

async function prepare(lab: Lab, size: number) {
  const site = await lab.countersign();
  const run = await tree(site.agent, size, 100);
  const { sequence } = await site.agent.get(`/runs/${run.id}`);
  return { site, run, sequence, file: `${lab.folder()}/run.jsonl`, pids: [site.pid] };
}

type Prepared = Awaited<ReturnType<typeof prepare>>;

function command({ site, pids }: Prepared, ...words: string[]) {
  const child = runCommand(words, site.settings, { reject: true });
  pids.push(child.pid);
  return child;
}

const WORK: Record<string, (prepared: Prepared) => Promise<unknown>> = {
  Export: (prepared) => command(prepared, "export", prepared.run.id, "-o", prepared.file),
  Verify: (prepared) => command(prepared, "verify", prepared.run.id),
  Rewind: ({ site, run, sequence }) =>
    site.person.post(`/traces/${run.root}/rewind`, { sequence, reason: "Again." }),
  async Stop({ site, run }) {
    const { descendants } = await site.person.post(`/traces/${run.root}/stop`, { reason: "Enough." });
    assert.equal(descendants.failed, descendants.total);
  },
};

/** Times `work`, while a person keeps opening the inbox. */
async function watched(prepared: Prepared, work: (prepared: Prepared) => Promise<unknown>) {
  let [over, slowestInbox, megabytes] = [false, 0, 0];
  const watching = (async ({ person }: Site) => {
    while (!over) {
      slowestInbox = Math.max(slowestInbox, await timed(() => person.get("/inbox")));
      megabytes = Math.max(
        megabytes,
        prepared.pids.reduce((sum, pid) => sum + residentMegabytes(pid), 0),
      );
      await sleep(100);
    }
  })(prepared.site);
  const ms = await timed(() => work(prepared)).finally(() => {
    over = true;
  });
  await watching;
  return { ms, slowestInbox, megabytes };
}

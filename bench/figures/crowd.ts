import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import { atMost, type Figure, interleave, repeat, slowdown, timed } from "@/bench/lab/figure";
import type { Lab, Site } from "@/bench/lab/lab";
import { plan, reviewLoop, VERDICT } from "@/bench/lab/workload";

const [AGENTS, PAGES] = [2000, 200];
const [REVIEWS, LIMIT, MODEL_MS] = [500, 100, 2000];

/** Many who wait, and many slow reviews. */
export async function crowd(lab: Lab): Promise<Figure[]> {
  return [...(await waiting(lab)), await slowReviews(lab)];
}

async function waiting(lab: Lab): Promise<Figure[]> {
  const { variables } = await lab.model();
  const [quiet, busy] = [await lab.countersign(variables), await lab.countersign(variables)];
  // An author of the reviewer's own family waits for a person. Both servers hold these runs; only one has the crowd.
  const held: string[] = [];
  for (const site of [quiet, busy]) {
    await repeat(AGENTS, 16, async (index) => {
      held[index] = (
        await site.agent.post("/runs", { scope: "plan", plan: plan(300), author: { model: "llama" } })
      ).id;
    });
  }

  let over = false;
  const agents = lab.caller(busy.url, busy.agent.headers);
  const keepWaiting = async (id: string) => {
    while (!over) await agents.get(`/runs/${id}?wait=50`);
  };
  for (const id of held) keepWaiting(id).catch((error) => assert(over, error));
  const heard = await openPages(lab, busy);
  await sleep(3000);

  const loops = (site: Site) => timed(() => repeat(20, 1, () => reviewLoop(site)));
  const samples = await interleave(
    { small: () => loops(quiet), large: () => loops(busy) },
    lab.quick ? 9 : 31,
    5,
  );
  const [{ count }] = await busy.sql(
    "SELECT count(*) - 1 AS count FROM pg_stat_activity WHERE datname = current_database()",
  );
  assert(
    heard.every((bytes) => bytes > 1000),
    "a page heard nothing",
  );
  over = true;
  return [
    atMost("Database connections with 2,000 agents waiting and 200 pages open", Number(count), 25),
    slowdown("Commands beside that crowd, times without it", samples, 1.5),
  ];
}

/** The live streams that open pages hold. Returns how many bytes each has heard. */
async function openPages(lab: Lab, { url, person }: Site): Promise<number[]> {
  const dispatcher = new Agent();
  lab.defer(() => dispatcher.destroy());
  const heard: number[] = Array(PAGES).fill(0);
  await repeat(PAGES, 16, async (index) => {
    const { body, statusCode } = await request(`${url}/api/trpc/live.changes`, {
      headers: person.headers,
      dispatcher,
    });
    assert.equal(statusCode, 200);
    body.on("error", () => {});
    body.on("data", (data) => {
      heard[index] += data.length;
    });
  });
  return heard;
}

async function slowReviews(lab: Lab): Promise<Figure> {
  const { variables } = await lab.model(MODEL_MS);
  const { agent } = await lab.countersign({ ...variables, COUNTERSIGN_REVIEW_CONCURRENCY: String(LIMIT) });
  const review = async () =>
    assert.equal((await agent.post("/runs", { scope: "plan", plan: plan(), ...VERDICT })).rounds.length, 1);
  const took = await timed(() => repeat(REVIEWS, REVIEWS, review));
  const ideal = (REVIEWS / LIMIT) * MODEL_MS;
  return atMost(
    "500 reviews of 2 s with a limit of 100, times the ideal 10 s",
    took / ideal,
    1.2,
    `${Math.round(took)} ms`,
  );
}

import assert from "node:assert";
import {
  atLeast,
  atMost,
  type Figure,
  interleave,
  median,
  repeat,
  reported,
  rounded,
  spread,
} from "@/bench/lab/figure";
import { settle } from "@/bench/lab/filled-site";
import type { Lab, Site } from "@/bench/lab/lab";
import { reviewLoop } from "@/bench/lab/workload";

type Side = Pick<Site, "agent" | "person">;

/** The review loop against LangGraph. */
export async function loop(lab: Lab): Promise<Figure[]> {
  const model = await lab.model();
  const sides = {
    ours: await lab.countersign(model.variables),
    peer: await lab.peer(model.url, "async"),
    exit: await lab.peer(model.url, "exit"),
    embedded: await lab.countersign(model.variables, "embedded"),
    sqlite: await lab.peer(model.url, "async", "sqlite"),
  };
  const loops = new Map<Side, number>();
  const [repeats, seconds] = lab.quick ? [3, 1] : [7, 3];

  async function loopsPerSecond(side: Side, clients: number): Promise<number> {
    const [start, callsBefore] = [performance.now(), await model.calls()];
    let count = 0;
    await repeat(clients, clients, async () => {
      while (performance.now() - start < seconds * 1000) {
        await reviewLoop(side);
        count++;
      }
    });
    const rate = (count * 1000) / (performance.now() - start);
    assert.equal((await model.calls()) - callsBefore, count * 3);
    loops.set(side, (loops.get(side) ?? 0) + count);
    // What a server does after the fact, such as indexing for search, must not slow its rival's turn.
    if ("pid" in side) await settle(side as Site);
    return rate;
  }

  const figures: Figure[] = [];
  for (const clients of [16, 1]) {
    const runners = Object.entries(sides).map(([name, side]) => [name, () => loopsPerSecond(side, clients)]);
    const rates = await interleave(Object.fromEntries(runners), repeats, clients === 16 ? 2 : 0);
    const compare = (ours: string, theirs: string) =>
      [
        median(rates[ours]) / median(rates[theirs]),
        `${spread(rates[ours], "loops/s")} against ${spread(rates[theirs], "loops/s")}`,
      ] as const;
    const [times, detail] = compare("ours", "peer");
    const who = clients === 1 ? "1 client" : `${clients} clients`;
    figures.push(
      atLeast(`Loops a second, ${who}, times LangGraph's`, times, 2, detail),
      reported(`Loops a second, ${who}, times LangGraph's in exit mode`, ...compare("ours", "exit")),
      reported(
        `Loops a second, ${who}, embedded times LangGraph's on SQLite`,
        ...compare("embedded", "sqlite"),
      ),
    );
  }

  const [ours, peer] = await Promise.all(
    [sides.ours, sides.peer].map(async (side) => (await storedBytes(side)) / loops.get(side)),
  );
  const detail = `${rounded(ours / 1024)} KB against ${rounded(peer / 1024)} KB`;
  return [...figures, atMost("Bytes stored per loop, as a share of LangGraph's", ours / peer, 0.5, detail)];
}

/** Tables, their indexes and TOAST with no dead rows, whose room a running server would use again. */
async function storedBytes({ sql }: Pick<Site, "sql">): Promise<number> {
  await sql("VACUUM FULL");
  const [{ bytes }] = await sql(
    "SELECT sum(pg_total_relation_size(relid)) AS bytes FROM pg_stat_user_tables",
  );
  return Number(bytes);
}

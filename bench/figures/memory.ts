import { setTimeout as sleep } from "node:timers/promises";
import { atMost, type Figure, median, repeat, rounded } from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { residentMegabytes } from "@/bench/lab/memory";
import { reviewLoop } from "@/bench/lab/workload";

const STEPS = 20;

/** The server and its embedded database together, with the pages loaded. */
export async function memory(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables, "embedded");
  for (const page of ["/", "/runs", "/insights", "/settings"]) {
    await (await fetch(site.url + page, { headers: site.person.headers })).text();
  }
  await sleep(3000);
  const idle = residentMegabytes(site.pid);

  const loops = Number(process.env.BENCH_LOOPS ?? (lab.quick ? 3000 : 100_000));
  const samples: number[] = [];
  for (let step = 0; step < STEPS; step++) {
    await repeat(loops / STEPS, 16, () => reviewLoop(site));
    samples.push(residentMegabytes(site.pid));
  }
  const [second, last] = [median(samples.slice(5, 10)), median(samples.slice(-5))];
  const count = loops.toLocaleString("en");
  return [
    atMost("Memory of all processes when idle, MB", idle, 600),
    atMost(
      `Memory of all processes after ${count} loops, MB`,
      samples[STEPS - 1],
      600,
      `at most ${rounded(Math.max(...samples))} MB on the way`,
    ),
    atMost(
      "Memory in the last quarter of those loops, times the second",
      last / second,
      1.1,
      samples.map(Math.round).join(" "),
    ),
  ];
}

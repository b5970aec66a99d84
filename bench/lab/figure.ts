/** `target` and `holds` are null for a figure that is only reported. */
export type Figure = {
  name: string;
  value: number;
  target: number | null;
  holds: boolean | null;
  detail: string;
};

export const atLeast = (name: string, value: number, target: number, detail = ""): Figure => ({
  name,
  value,
  target,
  holds: value >= target,
  detail,
});
export const atMost = (name: string, value: number, target: number, detail = ""): Figure => ({
  ...atLeast(name, value, target, detail),
  holds: value <= target,
});
export const reported = (name: string, value: number, detail = ""): Figure => ({
  name,
  value,
  target: null,
  holds: null,
  detail,
});

export function median(samples: number[]): number {
  return samples.toSorted((left, right) => left - right)[samples.length >> 1];
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** The median, then the middle half of the samples (or all of them, where there are few). */
export function spread(samples: number[], unit: string): string {
  const sorted = samples.toSorted((left, right) => left - right).map(rounded);
  const trimmed = sorted.length >= 12 ? sorted.length >> 2 : 0;
  return `${rounded(median(samples))} ${unit} (${sorted[trimmed]}–${sorted.at(-1 - trimmed)})`;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes samples from each side in turn, so that a busy moment slows all alike. Warm-up rounds are thrown away. */
export async function interleave<Side extends string>(
  sides: Record<Side, () => Promise<number>>,
  repeats: number,
  warmUp = 1,
): Promise<Record<Side, number[]>> {
  const names = Object.keys(sides) as Side[];
  const samples = Object.fromEntries(names.map((name) => [name, []])) as Record<Side, number[]>;
  for (let round = -warmUp; round < repeats; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      const sample = await sides[name]();
      if (round >= 0) samples[name].push(sample);
    }
  }
  return samples;
}

/** How much longer the large case takes than the small one. */
export function slowdown(
  name: string,
  { small, large }: { small: number[]; large: number[] },
  target: number,
): Figure {
  return atMost(
    name,
    median(large) / median(small),
    target,
    `${spread(large, "ms")} against ${spread(small, "ms")}`,
  );
}

/** Calls `work` `count` times, `clients` at once. */
export async function repeat(
  count: number,
  clients: number,
  work: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  await Promise.all(
    Array.from({ length: clients }, async () => {
      while (next < count) await work(next++);
    }),
  );
}

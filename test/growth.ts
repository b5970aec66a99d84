import fc from "fast-check";

const PARTS = 16;
/** Linear work gives about 1, and quadratic work about PARTS. */
const MOST_GROWTH = 5;
/** Below this, the clock's ticks and one garbage collection outweigh the work. */
const NOISE_MS = 25;
const TRIES = 4;

async function cpuMs(work: () => unknown, times: number): Promise<number> {
  const start = process.cpuUsage();
  for (let done = 0; done < times; done++) await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/**
 * Fails if `read` costs much more on one input of `size` than on 16 inputs of a sixteenth of it.
 *
 * Steps cannot be counted inside a regular expression or a library, so this compares CPU time, which stands
 * still while other programs run. It sets no deadline, so a slow machine gives the same ratio. Only the best
 * try counts: noise has to strike every time to fail a test, while quadratic work never gets lucky.
 */
export async function expectLinear<Input>(
  inputOf: (size: number) => Input,
  read: (input: Input) => unknown,
  size = 64_000,
): Promise<void> {
  const [part, whole] = [inputOf(Math.ceil(size / PARTS)), inputOf(size)];
  let least = Number.POSITIVE_INFINITY;
  for (let tried = 0; tried < TRIES; tried++) {
    least = Math.min(least, await cpuMs(() => read(whole), 1));
    if (least < NOISE_MS || least < MOST_GROWTH * (await cpuMs(() => read(part), PARTS))) return;
  }
  const sample = JSON.stringify(inputOf(Math.min(size, 60)))?.slice(0, 300);
  throw new Error(`The cost grows faster than the input: ${Math.round(least)} ms at ${size} for ${sample}`);
}

/** `unit`, repeated to about `size` characters. */
export const fill = (unit: string, size: number) => unit.repeat(Math.ceil(size / unit.length));

/** Texts of any size in the shape that makes readers backtrack: a start, one or two long runs, and an end. */
export function growingTexts(bits: string[]): fc.Arbitrary<(size: number) => string> {
  const phrase = (minLength: number) =>
    fc.array(fc.constantFrom(...bits), { minLength, maxLength: 3 }).map((some) => some.join(""));
  return fc.tuple(phrase(0), fc.array(phrase(1), { minLength: 1, maxLength: 2 }), phrase(0)).map(
    ([start, units, end]) =>
      (size: number) =>
        start + units.map((unit) => fill(unit, size / units.length)).join("") + end,
  );
}

/** Checks the growth of `read` on seeded texts made of `bits`. `read` may check its answers too. */
export function fuzzGrowth(
  bits: string[],
  read: (text: string) => unknown,
  { seed = 1, runs = 100, size }: { seed?: number; runs?: number; size?: number } = {},
): Promise<void> {
  return fc.assert(
    fc.asyncProperty(growingTexts(bits), (textOf) => expectLinear(textOf, read, size)),
    // Shrinking would repeat the slow case many times.
    { seed, numRuns: runs, endOnFailure: true, includeErrorInReport: true },
  );
}

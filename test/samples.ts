import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** Other people's plans and reviews. They are not part of this repository, so their tests skip without them. */
export const SAMPLES = resolve(
  process.env.COUNTERSIGN_SAMPLES ?? `${import.meta.dirname}/../../shared/samples`,
);
export const hasSamples = existsSync(SAMPLES);

if (!hasSamples) console.warn(`No samples at ${SAMPLES}: the tests that read them are skipped.`);

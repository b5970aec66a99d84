import type { Feature } from "@/server/engine/app";
import { tallyRuns } from "./tally-runs";

export const insightsFeature: Feature = { sweeps: [{ everySeconds: 5, run: tallyRuns }] };

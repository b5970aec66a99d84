import type { Feature } from "@/server/engine/app";
import { explainPurge } from "./tombstone";

export const recordsFeature: Feature = { explainMissingRun: explainPurge };

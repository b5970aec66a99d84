import type { Feature } from "@/server/engine/app";
import { agentsFeature } from "./agents/feature";
import { escalationFeature } from "./escalation/feature";
import { insightsFeature } from "./insights/feature";
import { recordsFeature } from "./records/feature";
import { runsFeature } from "./runs/feature";
import { searchFeature } from "./search/feature";
import { tracesFeature } from "./traces/feature";
import { workFeature } from "./work/feature";

/** The features that take part in commits or run in the background. Procedures are listed in transport/router.ts. */
export const FEATURES: Feature[] = [
  runsFeature,
  tracesFeature,
  workFeature,
  agentsFeature,
  escalationFeature,
  searchFeature,
  insightsFeature,
  recordsFeature,
];

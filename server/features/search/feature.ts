import type { Feature } from "@/server/engine/app";
import { indexForSearch } from "./index-runs";

export const searchFeature: Feature = { sweeps: [{ everySeconds: 1, run: indexForSearch }] };

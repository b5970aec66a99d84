import { router } from "@/server/engine/calls/procedure";
import { runs } from "@/server/features/runs/router";
import { traces } from "@/server/features/traces/router";

/** The procedures that agents call, under the names that they have in the whole router. */
export const agentRouter = router({ runs, traces });

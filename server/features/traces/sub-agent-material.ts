import type { App } from "@/server/engine/app";
import type { Run } from "@/server/protocol/run/state";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Trace } from "@/server/protocol/trace/state";
import { standingOutcome } from "@/server/protocol/trace/state";
import type { RootMaterial } from "@/server/protocol/trace/validator";
import type { Evidence } from "@/server/protocol/work/evidence";
import { standingValidation } from "./pending";
import { readDirections } from "./root-material";

/** What the validator of a sub-agent's change is shown, besides the brief and the report. */
export async function subAgentMaterial(app: App, run: Run, trace: Trace): Promise<Partial<RootMaterial>> {
  const now = trace.report?.observed?.evidence;
  if (!now) return {};
  const failed = trace.report_history.findLast(
    (report) => report.observed && standingOutcome(report) === "failed",
  );
  const [before, answer] = [failed?.observed?.evidence, standingValidation(failed)];
  const read = await app.bodies.open(run.id, [now, before, answer]);
  return {
    directions: await readDirections(app, run),
    observed: {
      evidence: read<Evidence>(now),
      ...{ waived: [], waived_items: [], failed_before: [], inherited_requests: [] },
      earlier:
        before && answer
          ? { evidence: read<Evidence>(before), result: read<ValidationResult>(answer) }
          : null,
    },
  };
}

import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Id } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { runningTrace } from "@/server/protocol/trace/guards";
import { requestChecklist } from "./checklist";
import { Base, CheckCommands, InheritedRuns, Work } from "./records";
import { workOf } from "./state";

/** A run starts once, so whoever sends this again changes nothing. */
export const startWork = defineCommand({
  input: z.strictObject({
    id: Id,
    base: Base,
    checks: CheckCommands.default([]).describe("They must pass. Evidence can add to them."),
    inherits: InheritedRuns.default([]).describe(
      "Earlier runs whose unsigned work is still in the checkout.",
    ),
    carried: Work.shape.carried.default(0),
  }),
  rule(context, { base, checks, inherits, carried }) {
    const { run } = context;
    if (workOf(run).base) return;
    if (run.scope === "plan")
      refuse("A `plan` run ends at its approval. Use scope `full` to have work signed.");
    if (run.builtin === "all")
      refuse("The built-in builders are building this run, and they have no checkout.");
    runningTrace(context, ROOT, "start in a checkout");
    context.emit({ type: "work_started", base, checks: [...new Set(checks)], inherits, carried });
    requestChecklist(context);
  },
});

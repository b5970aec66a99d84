import { actorOf, type Ctx, mayDecide } from "@/server/engine/calls/caller";
import type { StoredRun } from "@/server/engine/store/runs";
import { runView, waitForRun } from "@/server/features/runs/view-run";
import { readFrozenChecklist } from "@/server/features/traces/root-material";
import { ROOT } from "@/server/protocol/ids";
import { hasEnded } from "@/server/protocol/run/state";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { ValidationOutcome, type ValidationResult } from "@/server/protocol/trace/records";
import { traceAt } from "@/server/protocol/trace/state";
import { checklistTicket } from "@/server/protocol/work/checklist";
import { contractOf, NO_CONTRACT } from "@/server/protocol/work/contract";
import { checkVerdict } from "@/server/protocol/work/decide-work";
import { isSigned } from "@/server/protocol/work/revoke-signature";
import { attemptsAllowed, workOf } from "@/server/protocol/work/state";
import { whyNotWaivable } from "@/server/protocol/work/waive";
import { readSignature } from "./read-signature";
import type { WorkView } from "./wire";

/** How every call on a run's work answers. A `wait` holds while a model is judging. */
export async function answerWithWork(ctx: Ctx, first: StoredRun, wait?: number): Promise<WorkView> {
  const { app, caller } = ctx;
  const stored = await waitForRun(ctx, first, { wait, until: "verdict" });
  const { state } = stored;
  const { run } = state;
  const work = workOf(run);
  const root = traceAt(state, ROOT);
  const view = await runView(ctx, stored);
  const checklist = await readFrozenChecklist(app, run);
  const items = checklist?.items ?? [];
  const verdict = (work.attempts.at(-1)?.verdicts ?? root.report?.validations)?.at(-1)?.body;
  const read = await app.bodies.open(run.id, [work.claim, verdict]);
  const validation = verdict ? read<ValidationResult>(verdict) : null;
  const anchor = view.anchor ?? NO_CONTRACT;
  // Runs stored in format 1 were validated against their anchor alone.
  const hadAnchorOnly = hasEnded(run) && validation?.exchange && !validation.contract;
  const { settings } = await app.access.project(run.project_id);
  const contract = hadAnchorOnly ? anchor : contractOf(run, anchor, items);
  const decides = mayDecide(caller, run.project_id);
  return {
    ...work,
    id: run.id,
    run: view,
    attempt: root.attempt,
    attempts_spent: root.root_validations_spent,
    attempts_allowed: attemptsAllowed(run, settings),
    checklist: checklist
      ? { ...checklist, status: "frozen" }
      : { items, dropped: 0, fault: null, status: checklistTicket(run) === null ? "none" : "writing" },
    contract,
    claim: work.claim ? read<TaskReport>(work.claim) : null,
    validation,
    needs_person: (run.attention ?? root.attention)?.detail ?? null,
    signature: await readSignature(app, state),
    may_revoke: decides && isSigned(run),
    waivable_items:
      decides && !hasEnded(run) && !view.may_not_sign
        ? [...contract.completion_criteria, ...contract.constraints].filter(
            (text) => !whyNotWaivable(run, contract, text),
          )
        : [],
    allowed_verdicts: decides
      ? ValidationOutcome.options
          .map((outcome) => checkVerdict(state, outcome, { actor: actorOf(caller), settings }))
          .filter((one) => typeof one !== "string")
      : [],
  };
}

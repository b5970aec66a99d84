import { actorOf, type Caller, type Ctx } from "@/server/engine/calls/caller";
import type { ReadBody } from "@/server/engine/store/bodies";
import { traceId } from "@/server/protocol/ids";
import { whyNotSigner } from "@/server/protocol/run/own-work";
import type { BodyRef } from "@/server/protocol/run/records";
import type { Run } from "@/server/protocol/run/state";
import { owedActionId, replanActions } from "@/server/protocol/trace/actions";
import { accepts, allowedReviews, isPersonsToReview } from "@/server/protocol/trace/decisions";
import type { TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { Replan, Report, ValidationResult } from "@/server/protocol/trace/records";
import type { Trace } from "@/server/protocol/trace/state";
import type { NextAction, PendingReview } from "./wire";

export type ViewContext = { runId: string; caller: Caller; read: ReadBody; maySign: boolean };

export function standingValidation(report: Report | null | undefined): BodyRef | undefined {
  return report?.validations.at(-1)?.body;
}

/** The bodies that `pendingReviews` and `nextActions` read for a child. */
export function pendingBodies({ status, report, owed }: Trace) {
  return status === "awaiting_review" ? [report?.body, standingValidation(report)] : [owed?.brief?.body];
}

export async function viewContext({ app, caller }: Ctx, run: Run, read: ReadBody): Promise<ViewContext> {
  const { settings } = await app.access.project(run.project_id);
  return { runId: run.id, caller, read, maySign: !whyNotSigner(run, { actor: actorOf(caller), settings }) };
}

export function decisionsFor({ caller, maySign }: ViewContext, child: Trace) {
  if (caller.kind !== "person" && isPersonsToReview(child)) return [];
  return allowedReviews(child).filter((decision) => maySign || !accepts(decision));
}

export function pendingReviews(context: ViewContext, children: Trace[]): PendingReview[] {
  return children.flatMap((child) => {
    const validation = standingValidation(child.report);
    if (child.status !== "awaiting_review" || !child.report || !validation) return [];
    return {
      child_trace_id: traceId(context.runId, child.number),
      attempt: child.attempt,
      goal_id: child.goal_id,
      received_at_sequence: child.batch,
      task_report: context.read<TaskReport>(child.report.body),
      validation_result: context.read<ValidationResult>(validation),
      allowed_decisions: decisionsFor(context, child),
    };
  });
}

export function replanView(runId: string, replan: Replan) {
  return { ...replan, child_trace_id: traceId(runId, replan.child) };
}

/** Replans first, since no new work may be delegated before them. */
export function nextActions({ runId, read }: ViewContext, parent: Trace, children: Trace[]): NextAction[] {
  const replans = replanActions(parent).map(
    ({ id, replans }): NextAction => ({
      id,
      kind: "replan",
      child_trace_id: null,
      task_brief: null,
      replans: replans.map((replan) => replanView(runId, replan)),
    }),
  );
  const owed = children.flatMap((child) => {
    if (!child.owed) return [];
    const { kind, brief } = child.owed;
    const task_brief = brief && read<TaskBrief>(brief.body);
    return {
      id: owedActionId(child),
      kind,
      child_trace_id: traceId(runId, child.number),
      task_brief,
      replans: [],
    };
  });
  return [...replans, ...owed];
}

import type { Milestone } from "@/components/demo/status";
import { everyTask, type Task } from "@/demo/content/story";
import type { NextAction, PendingReview, TraceRow, TraceView } from "@/server/features/traces/wire";
import type { Ruling } from "@/server/protocol/trace/objects";
import { type Callers, ignoreRefusal } from "./api";
import { briefFor, reportOn } from "./briefs-and-reports";

export type BuildStep = { said: string; milestone?: Milestone; trace_id?: string };

/** So that the tree keeps growing, and does not unfold all at once. */
const BRANCHES_AT_ONCE = 3;
const MOST_ATTEMPTS = 3;
const GIVEN_UP = ["failed", "superseded", "abandoned"];

const isOpen = ({ status }: TraceRow) => status !== "accepted" && !GIVEN_UP.includes(status);
const canAct = ({ status, waits_on, children }: TraceRow) =>
  status === "running" && (waits_on === "agent" || Boolean(children.awaiting_review || children.owed));

/** Scripted agents for one run. Each step follows from how the run stands, so a visitor may change anything. */
export class Builders {
  private readonly tasks: Map<string, Task>;
  /** Traces in the order in which they last acted. */
  private readonly lastActed = new Set<string>();
  private readonly pointedOut = new Set<string>();

  constructor(
    private readonly callers: Callers,
    private readonly runId: string,
    private readonly root: Task,
  ) {
    this.tasks = new Map(everyTask(root).map((task) => [task.objective, task]));
  }

  /** Takes the next step. Null while the run waits for a model or a person. */
  async step(): Promise<BuildStep | null> {
    const { items: rows } = await this.callers.agent.traces.list({ id: this.runId, limit: 1000 });
    for (const row of this.readyToAct(rows)) {
      this.lastActed.delete(row.id);
      this.lastActed.add(row.id);
      const children = rows.filter(({ parent_trace_id }) => parent_trace_id === row.id);
      const step = await this.stepOf(row.id, children).catch(ignoreRefusal);
      if (step) return step;
    }
    return null;
  }

  private readyToAct(rows: TraceRow[]): TraceRow[] {
    const waiting = rows.filter((row) => row.depth === 1 && isOpen(row)).slice(BRANCHES_AT_ONCE);
    const order = [...this.lastActed];
    const isReviewing = ({ children }: TraceRow) =>
      Number(Boolean(children.awaiting_review || children.owed));
    return rows
      .filter((row) => canAct(row) && !(waiting.includes(row) && !row.children.total))
      .sort(
        (left, right) =>
          isReviewing(right) - isReviewing(left) || order.indexOf(left.id) - order.indexOf(right.id),
      );
  }

  /** A brief that the visitor wrote has no script, and gets a report that says so. */
  private taskOf({ task_brief: brief }: TraceView): Task {
    if (!brief) return this.root;
    const result = "The demo has no script for this brief, so this report is a placeholder.";
    const checks = brief.completion_criteria.map((criterion): [string, string] => [criterion, result]);
    return this.tasks.get(brief.objective) ?? { objective: brief.objective, result, checks };
  }

  private async stepOf(id: string, children: TraceRow[]): Promise<BuildStep | null> {
    const { traces } = this.callers.agent;
    const trace = await traces.get({ id });
    const task = this.taskOf(trace);
    const [action] = trace.next_actions;
    const pending = trace.pending_reviews.find(({ allowed_decisions }) => allowed_decisions.length > 0);
    const astray = trace.attempt === 1 ? task.wrongTurn : undefined;

    if (astray && trace.children.accepted) return this.rewind(trace, astray.reason);
    if (action) return this.act(trace, task, action);
    if (pending) return this.review(trace, pending);
    if (trace.waits_on !== "agent") return null;
    const delegated = await this.delegate(trace, task, astray?.children ?? task.children ?? [], children);
    if (delegated) return delegated;
    await traces.report({ id, attempt: trace.attempt, report: reportOn(task) });
    return { said: `“${trace.title}” reports ${task.deadEnd ? "that it cannot be done" : "success"}.` };
  }

  /** Hands out whichever parts no child covers yet. A dead end gives way to the parts that replace it. */
  private async delegate(
    trace: TraceView,
    task: Task,
    parts: Task[],
    children: TraceRow[],
  ): Promise<BuildStep | null> {
    const isDead = ({ objective }: Task) =>
      children.some(({ title, status }) => title === objective && ["superseded", "failed"].includes(status));
    const replaced = parts.filter((part) => part.deadEnd && isDead(part));
    const missing = [...parts, ...replaced.flatMap(({ deadEnd }) => deadEnd?.instead ?? [])]
      .map((part, place) => ({ part, goal_id: [trace.goal_id, place + 1].filter(Boolean).join(".") }))
      .filter(({ part }) => !replaced.includes(part))
      .filter(
        ({ goal_id }) =>
          !children.some((child) => child.goal_id === goal_id && !GIVEN_UP.includes(child.status)),
      );
    if (missing.length === 0) return null;

    const briefs = missing.map(({ part, goal_id }) => ({ goal_id, brief: briefFor(part, task.objective) }));
    await this.callers.agent.traces.delegate({ id: trace.id, children: briefs });
    const said = `“${trace.title}” hands out ${briefs.length} of its parts.`;
    const left = children.findLast(({ status }) => GIVEN_UP.includes(status));
    const milestone = replaced.length > 0 ? "replanned" : task.wrongTurn && "rewound";
    return left ? { said, milestone, trace_id: left.id } : { said };
  }

  private async act(trace: TraceView, task: Task, { id: action_id, kind }: NextAction): Promise<BuildStep> {
    const scripted = task.children?.find(({ deadEnd }) => deadEnd)?.deadEnd?.note;
    const note = kind === "replan" ? (scripted ?? "The part is handed out afresh.") : null;
    await this.callers.agent.traces.act({ id: trace.id, action_id, note });
    const did = {
      replan: "plans again",
      resume: "sends its child back to work",
      delegate: "hands out a follow-up",
    };
    return { said: `“${trace.title}” ${did[kind]}.` };
  }

  private async review(parent: TraceView, pending: PendingReview): Promise<BuildStep> {
    const { traces } = this.callers.agent;
    const { child_trace_id: trace_id, attempt, validation_result } = pending;
    const child = await traces.get({ id: trace_id });
    const task = this.taskOf(child);
    const passed = validation_result.outcome === "passed";
    // A step of its own, so that the demo can pause between a failed validation and the parent's response.
    if (!passed && task.revision && !this.pointedOut.has(trace_id)) {
      this.pointedOut.add(trace_id);
      return { said: `The validator refuses “${child.title}”.`, milestone: "caught", trace_id };
    }
    const ruling = passed ? acceptance(task, pending, parent.title) : refusal(task, attempt, parent.title);
    await traces.review({ id: parent.id, child_trace_id: trace_id, attempt, ...ruling });
    const milestone = passed && this.pointedOut.has(trace_id) ? "revised" : undefined;
    return {
      said: `“${child.title}” is ${passed ? "validated and accepted" : "not accepted"}.`,
      milestone,
      trace_id,
    };
  }

  /** Only a person may rewind, so the script does it as Adam. */
  private async rewind({ id, title, timeline }: TraceView, reason: string): Promise<BuildStep> {
    await this.callers.adam.traces.rewind({ id, sequence: timeline[0]?.sequence ?? 1, reason });
    return { said: `Adam rewinds “${title}”.` };
  }
}

type Verdict = Pick<Ruling, "decision" | "reason"> & Partial<Ruling>;

function acceptance({ suggests }: Task, { allowed_decisions }: PendingReview, parent: string): Verdict {
  if (!suggests || !allowed_decisions.includes("ACCEPT_REFINE"))
    return { decision: "ASCEND", reason: "The validator found every criterion met." };
  return {
    decision: "ACCEPT_REFINE",
    reason: suggests.reason,
    approved_next_task: briefFor(suggests.task, parent),
  };
}

function refusal({ revision, deadEnd }: Task, attempt: number, parent: string): Verdict {
  if (deadEnd) return { decision: "REPLAN_CURRENT", reason: deadEnd.reason, retry_from: "hypothesis" };
  if (attempt >= MOST_ATTEMPTS) return { decision: "FAIL", reason: "It has not passed in three attempts." };
  return {
    decision: "REVISE_CHILD",
    reason: revision?.reason ?? "It did not pass validation. Try again.",
    approved_next_task: revision ? briefFor(revision.task, parent) : null,
  };
}

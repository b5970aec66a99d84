import { v7 as uuid } from "uuid";
import { briefFor, reportOn } from "@/demo/agents/briefs-and-reports";
import type { Task } from "@/demo/content/story";
import { validate } from "@/demo/models/validator";
import { tokensIn } from "@/demo/models/vendor-replies";
import { exchangeOf } from "@/server/engine/transcripts";
import type { Actor } from "@/server/protocol/actor";
import type { Command } from "@/server/protocol/command";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { eligibleReviewers } from "@/server/protocol/review/families";
import { materialIn } from "@/server/protocol/review/material";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import type { ReviewReply } from "@/server/protocol/review/reply";
import { createRun } from "@/server/protocol/run/create-run";
import { decideRun } from "@/server/protocol/run/decide-run";
import { draftOf } from "@/server/protocol/run/draft";
import { type AuthorInput, authorOf, type Rebuttal } from "@/server/protocol/run/inputs";
import { recordVerdict } from "@/server/protocol/run/record-verdict";
import type { DecisionKind } from "@/server/protocol/run/records";
import { openFindings } from "@/server/protocol/run/state";
import { submitPlan } from "@/server/protocol/run/submit-plan";
import { owedActionId, takeAction } from "@/server/protocol/trace/actions";
import { delegate } from "@/server/protocol/trace/delegate";
import { Ruling } from "@/server/protocol/trace/objects";
import { submitReport } from "@/server/protocol/trace/report";
import { reviewReport } from "@/server/protocol/trace/review";
import { traceAt } from "@/server/protocol/trace/state";
import { recordValidation } from "@/server/protocol/trace/validate";
import { validatorPrompt } from "@/server/protocol/trace/validator";
import type { PastRun } from "./past-run";

export type Actors = { agent: Actor; adam: Actor };
type Opening = { title: string; anchor: RootTaskAnchor; author: AuthorInput; builds: boolean; at: number };

/** What agents, models and Adam do in a past run, as commands. `tempo` stretches its times, so that runs differ. */
export class PastRunScript {
  constructor(
    private readonly past: PastRun,
    private readonly actors: Actors,
    private readonly opening: Opening,
    private readonly tempo: number,
  ) {}

  /** An agent sends a revision, and a model gives this review of it. */
  round(plan: string, review: ReviewReply, rebuttals: Rebuttal[] = []): void {
    const { past, opening } = this;
    const draft = draftOf(plan, [], past.bodies.put);
    if (past.state.run.sequence > 0) this.byAgent(50, submitPlan.with({ plan, rebuttals }, { draft }));
    else {
      const run = this.origin();
      this.byAgent(0, createRun.with({ scope: run.scope, rebuttals }, { run, draft, default_cap: 3 }));
    }

    const { conventions } = past.project.settings;
    const findings = openFindings(past.state.plan);
    const prompt = reviewPrompt({ anchor: opening.anchor, conventions, plan, attachments: [], findings });
    const { actor, seconds, exchange } = this.ask(prompt, review, true);
    const { ticket, revision } = past.state.run;
    const read = { ...review, form: "structured" as const, unclear: false };
    past.after(seconds, actor, recordVerdict.with({ ticket: ticket ?? 0, revision, review: read, exchange }));
  }

  adam(decision: DecisionKind, reason: string | null): void {
    const { revision, version } = this.past.state.run;
    this.past.after(
      420 * this.tempo,
      this.actors.adam,
      decideRun.with({ decision, reason, revision, version }, { to: null }),
    );
  }

  /** Builds the root's children. One whose report fails validation is sent back once. */
  build(root: Task): void {
    const parts = root.children ?? [];
    const children = parts.map((part, place) => ({
      goal_id: String(place + 1),
      brief: briefFor(part, root.objective),
    }));
    const { made } = this.byAgent(20, delegate.with({ children }, { trace: ROOT }));
    for (const [place, part] of parts.entries()) {
      const child = made[place] ?? ROOT;
      if (!this.report(child, part, root) && part.revision) {
        this.review(child, "REVISE_CHILD", part.revision.reason);
        const action_id = owedActionId(traceAt(this.past.state, child));
        this.byAgent(2, takeAction.with({ action_id }, { trace: ROOT }));
        this.report(child, part.revision.task, root);
      }
      this.review(child, "ASCEND", "The validator found every criterion met.");
    }
    this.report(ROOT, root, root);
  }

  private byAgent(seconds: number, command: Command) {
    return this.past.after(seconds * this.tempo, this.actors.agent, command);
  }

  private origin() {
    const { title, anchor, author, builds, at } = this.opening;
    return {
      ...{ id: uuid({ msecs: at }), project_id: this.past.project.id, title, author: authorOf(author) },
      ...{ scope: builds ? ("full" as const) : ("plan" as const), anchor: this.past.bodies.put(anchor) },
      ...{ external_id: null, repository: null, request: null, generation: 0, person_required: false },
    };
  }

  private review(child: number, decision: Ruling["decision"], reason: string): void {
    const { attempt } = traceAt(this.past.state, child);
    const input = {
      ...Ruling.parse({ decision, reason }),
      attempt,
      child_trace_id: traceId(this.past.state.run.id, child),
    };
    this.byAgent(8, reviewReport.with(input, { trace: ROOT, child }));
  }

  /** Returns whether the report passed. */
  private report(trace: number, task: Task, root: Task): boolean {
    const { past } = this;
    const report = reportOn(task);
    this.byAgent(240, submitReport.with({ attempt: traceAt(past.state, trace).attempt, report }, { trace }));
    const prompt = validatorPrompt({
      anchor: this.opening.anchor,
      brief: trace === ROOT ? null : briefFor(task, root.objective),
      report: { ...report, child_trace_id: traceId(past.state.run.id, trace) },
      children: { counts: {}, listed: [] },
      documents: [],
    });
    const reply = validate(materialIn(prompt.join("")).pieces);
    const { actor, seconds, exchange } = this.ask(prompt, reply, false);
    const passed = reply.issues.length === 0;
    past.after(
      seconds,
      actor,
      recordValidation.with({
        trace,
        ticket: traceAt(past.state, trace).ticket ?? 0,
        result: {
          ...{ ...reply, outcome: passed ? "passed" : "failed", validated_by: actor, unclear: false },
          exchange: { ...exchange, independence: "verified" },
        },
      }),
    );
    return passed;
  }

  private ask(prompt: string[], reply: object, conventions: boolean) {
    const { app, project, state, bodies } = this.past;
    const [reviewer] = eligibleReviewers(app.models.reviewers, state.run.author.family, project.settings);
    if (!reviewer) throw new Error("The demo has no reviewer of another family.");
    const [text, seconds] = [JSON.stringify(reply), 14 * this.tempo];
    const answer = {
      ...{ kind: "answer" as const, value: reply, reviewer, model: "scripted-reviewer", workspace: null },
      ...{ replies: [text], duration_ms: Math.round(seconds * 1000) },
      tokens: { input: tokensIn(prompt.join("")), output: tokensIn(text), estimated: false },
    };
    const actor: Actor = { kind: "model", id: null, name: reviewer.name };
    return { actor, seconds, exchange: exchangeOf(answer, prompt, { attachments: [], conventions }, bodies) };
  }
}

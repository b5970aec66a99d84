import { v7 as uuid } from "uuid";
import { briefFor, reportOn } from "@/demo/agents/paperwork";
import type { Task } from "@/demo/content/story";
import { tokensIn } from "@/demo/models/serve-models";
import { validate } from "@/demo/models/validator";
import type { Actor } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { eligibleReviewers } from "@/server/protocol/review/families";
import { materialIn } from "@/server/protocol/review/material";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import type { ReviewReply } from "@/server/protocol/review/reply";
import type { DecisionKind } from "@/server/protocol/run/records";
import { openFindings } from "@/server/protocol/run/state";
import { owedActionId } from "@/server/protocol/trace/actions";
import { Ruling } from "@/server/protocol/trace/objects";
import { traceAt } from "@/server/protocol/trace/state";
import { validatorPrompt } from "@/server/protocol/trace/validator";
import type { AuthorInput, Rebuttal } from "@/server/protocol/wire/run-inputs";
import { exchangeOf } from "@/server/services/ask-model";
import { authorOf } from "@/server/services/runs/create-run";
import { submissionOf } from "@/server/services/runs/draft";
import type { PastRun } from "./past-run";

export type Actors = { agent: Actor; adam: Actor };
type Opening = { title: string; anchor: RootTaskAnchor; author: AuthorInput; builds: boolean; at: number };

/** What agents, models and Adam do in a past run, as commands. `tempo` stretches its times, so that runs differ. */
export class Scene {
  constructor(
    private readonly past: PastRun,
    private readonly actors: Actors,
    private readonly opening: Opening,
    private readonly tempo: number,
  ) {}

  /** An agent sends a revision, and a model gives this review of it. */
  round(plan: string, review: ReviewReply, rebuttals: Rebuttal[] = []): void {
    const { past, opening } = this;
    const submission = submissionOf({ plan, rebuttals }, past.bodies);
    if (past.state.run.sequence > 0) this.byAgent(50, { type: "submit_plan", ...submission });
    else
      this.byAgent(0, {
        type: "create_run",
        run: this.origin(),
        requested_cap: null,
        default_cap: 3,
        submission,
      });

    const { conventions } = past.project.settings;
    const findings = openFindings(past.state.plan);
    const prompt = reviewPrompt({ anchor: opening.anchor, conventions, plan, attachments: [], findings });
    const { actor, seconds, exchange } = this.ask(prompt, review, true);
    const { ticket, revision } = past.state.run;
    const read = { ...review, form: "structured" as const, unclear: false };
    past.after(seconds, actor, {
      type: "record_verdict",
      ticket: ticket ?? 0,
      revision,
      review: read,
      exchange,
    });
  }

  adam(decision: DecisionKind, reason: string | null): void {
    const { revision, version } = this.past.state.run;
    this.past.after(420 * this.tempo, this.actors.adam, {
      ...{ type: "decide_run", decision, reason, revision, version },
      ...{ comments: [], edited: null, extra: null, to: null },
    });
  }

  /** Builds the root's children. One whose report fails validation is sent back once. */
  build(root: Task): void {
    const { author } = this.past.state.run;
    const parts = root.children ?? [];
    const children = parts.map((part, place) => ({
      ...{ author, external_id: null, goal_id: String(place + 1) },
      brief: briefFor(part, root.objective),
    }));
    const { made } = this.byAgent(20, { type: "delegate", trace: ROOT, children });
    for (const [place, part] of parts.entries()) {
      const child = made[place] ?? ROOT;
      if (!this.report(child, part, root) && part.revision) {
        this.review(child, "REVISE_CHILD", part.revision.reason);
        const action_id = owedActionId(traceAt(this.past.state, child));
        this.byAgent(2, { type: "take_action", trace: ROOT, action_id, note: null, drop: false });
        this.report(child, part.revision.task, root);
      }
      this.review(child, "ASCEND", "The validator found every criterion met.");
    }
    this.report(ROOT, root, root);
  }

  private byAgent(seconds: number, command: Parameters<PastRun["after"]>[2]) {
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
    this.byAgent(8, {
      type: "review_report",
      trace: ROOT,
      child,
      attempt,
      ruling: Ruling.parse({ decision, reason }),
    });
  }

  /** Returns whether the report passed. */
  private report(trace: number, task: Task, root: Task): boolean {
    const { past } = this;
    const report = reportOn(task);
    this.byAgent(240, { type: "submit_report", trace, attempt: traceAt(past.state, trace).attempt, report });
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
    past.after(seconds, actor, {
      ...{ type: "record_validation", trace, ticket: traceAt(past.state, trace).ticket ?? 0 },
      result: {
        ...{ ...reply, outcome: passed ? "passed" : "failed", validated_by: actor, unclear: false },
        exchange: { ...exchange, independence: "verified" },
      },
    });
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

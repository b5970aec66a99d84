import { type Actor, SYSTEM } from "@/server/protocol/actor";
import { decide } from "@/server/protocol/command";
import { planDigest, sha256 } from "@/server/protocol/digest";
import { type Event, isBeyond } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { RequestError } from "@/server/protocol/request-error";
import { ProjectSettings } from "@/server/protocol/settings";
import { initialState } from "@/server/protocol/state";
import { ownReports } from "@/server/protocol/sub-agent/report-sub-agent";
import { Ruling, TaskBrief } from "@/server/protocol/trace/objects";
import { traceAt } from "@/server/protocol/trace/state";
import { plainResult } from "@/server/protocol/trace/validate";
import { commandOf } from "./named-commands";
import { Project } from "./project";
import { BASE, CHECKOUT, evidence } from "./sample-evidence";
import { ANCHOR, brief, report } from "./work";

export const AGENT: Actor = { kind: "agent", id: "key", name: "agent" };
export const PERSON: Actor = { kind: "person", id: "person", name: "the reviewer on duty" };
export const MODEL: Actor = { kind: "model", id: null, name: "openai:gpt-test" };
export const RUN_ID = "00000000-0000-7000-8000-000000000001";

const EXCHANGE = {
  reviewer: MODEL.name,
  model: "gpt-test",
  family: "openai",
  tokens: { input: 90, output: 10, estimated: false },
  duration_ms: 1,
  saw: { attachments: [], conventions: false, workspace: null },
  transcript: "transcript",
};

export const replay = (events: Event[]) => events.reduce(evolve, initialState());

export const draft = (plan: string, files: Record<string, string> = {}) => ({
  digest: planDigest(plan),
  format: "text" as const,
  bytes: plan.length,
  body: plan,
  attachments: Object.entries(files).map(([name, body]) => ({ name, bytes: body.length, body })),
});

/** Commands as a scripted agent, model or person would send them. */
export const commands = {
  submit: (plan: string, rebuttals = [], files = {}) => ({
    type: "submit_plan",
    draft: draft(plan, files),
    rebuttals,
  }),
  verdict: ({ ticket, revision }, verdict: string, review = {}) => ({
    type: "record_verdict",
    ticket,
    revision,
    exchange: EXCHANGE,
    review: {
      verdict,
      summary: "",
      findings: [],
      earlier: [],
      form: "structured",
      unclear: false,
      ...review,
    },
  }),
  decide: ({ revision, version }, decision: string, fields = {}) => ({
    type: "decide_run",
    ...{ decision, revision, version, reason: "Because.", comments: [], extra: null, to: null },
    ...fields,
  }),
  delegate: (trace: number, count = 1, fields = {}) => ({
    type: "delegate",
    trace,
    children: Array.from({ length: count }, () => ({
      brief: TaskBrief.parse(brief()),
      goal_id: null,
      external_id: null,
      author: { name: null, model: null, family: "anthropic" },
      ...fields,
    })),
  }),
  validated: ({ number, ticket }, outcome: "passed" | "failed") => ({
    type: "record_validation",
    trace: number,
    ticket,
    result: {
      ...plainResult(outcome, "Checked.", MODEL),
      exchange: { ...EXCHANGE, independence: "verified" },
    },
  }),
  ruling: (decision: string, fields = {}) =>
    Ruling.parse({
      decision,
      reason: "Because.",
      approved_next_task: ["ACCEPT_REFINE", "DESCEND_AGAIN"].includes(decision)
        ? brief("The next task")
        : null,
      retry_from: decision === "REPLAN_CURRENT" ? "evidence" : null,
      ...fields,
    }),
};

type Setup = {
  scope?: string;
  settings?: object;
  reviewers?: object[];
  cap?: number | null;
  default_cap?: number;
  run?: object;
  /** Scenarios in one project share its refusals. */
  project?: Project;
  plan?: string;
  files?: Record<string, string>;
  /** Names every body by its hash, as the server does. */
  hashed?: boolean;
};

/** A run driven through the pure rules alone. Scope `plan` starts with revision 1 submitted. */
export class Scenario {
  state = initialState();
  events: Event[] = [];
  bodies = new Map<string, unknown>();
  now = Date.parse("2027-01-01T12:00:00Z");
  seen_version = 0;
  settings: ProjectSettings;
  reviewers;
  project: Project;
  hashed: boolean;

  constructor({
    scope = "plan",
    settings = {},
    reviewers,
    cap = null,
    default_cap = 3,
    run = {},
    project = new Project(),
    plan = "Plan 1",
    files = {},
    hashed = false,
  }: Setup = {}) {
    this.hashed = hashed;
    this.project = project;
    this.settings = ProjectSettings.parse(settings);
    this.reviewers = reviewers ?? [{ name: MODEL.name, family: "openai" }];
    this.send({
      type: "create_run",
      run: {
        ...{
          id: RUN_ID.slice(0, -3) + String(++project.runs).padStart(3, "0"),
          project_id: "project",
          scope,
          title: "A run",
          external_id: null,
          generation: 0,
          repository: null,
        },
        ...{
          author: { name: null, model: null, family: "anthropic" },
          request: null,
          person_required: false,
        },
        anchor: scope === "plan" ? null : this.keep(ANCHOR),
        ...run,
      },
      max_review_rounds: cap,
      default_cap,
      draft: scope === "plan" ? draft(plan, files) : undefined,
    });
  }

  get run() {
    return this.state.run;
  }

  get findings() {
    return this.state.plan.findings;
  }

  trace = (number: number) => traceAt(this.state, number);
  read = (ref: string) => this.bodies.get(ref);
  past(sequence: number) {
    const end = this.events.findIndex((event) => isBeyond(event, sequence));
    return replay(end < 0 ? this.events : this.events.slice(0, end)).traces;
  }

  /** Stores a body and returns its reference. A text is its own reference, which keeps tests readable. */
  keep = (value: unknown) => {
    const ref = typeof value === "string" && !this.hashed ? value : sha256(JSON.stringify(value));
    this.bodies.set(ref, value);
    return ref;
  };

  /** Throws if the rules refuse the command. Events that the refusal wrote are kept. */
  send(data: object, actor = AGENT) {
    const command = commandOf(data);
    this.now += 1;
    const { settings, reviewers, seen_version, keep } = this;
    const at = new Date(this.now).toISOString();
    const outcome = decide(this.state, command, {
      actor,
      at,
      settings,
      reviewers,
      seen_version,
      keep,
      recalled: this.project.recall(this.state, command),
    });
    this.project.note(this.state, outcome.state);
    this.state = outcome.state;
    this.events.push(...outcome.events);
    if (outcome.error) throw outcome.error;
    return outcome;
  }

  /** The refusal, or null if the command was taken. */
  attempt(command: object, actor = AGENT): RequestError | null {
    try {
      this.send(command, actor);
      return null;
    } catch (error) {
      if (error instanceof RequestError) return error;
      throw error;
    }
  }

  submit = (plan = `Plan ${this.run.revision + 1}`, rebuttals = []) =>
    this.send(commands.submit(plan, rebuttals));
  verdict = (verdict: string, review = {}) => this.send(commands.verdict(this.run, verdict, review), MODEL);
  decide = (decision: string, fields = {}) => this.send(commands.decide(this.run, decision, fields), PERSON);
  outage = (fields = {}) =>
    this.send(
      {
        type: "record_no_verdict",
        ticket: this.run.ticket,
        kind: "outage",
        cause: "Down.",
        tokens: 0,
        ...fields,
      },
      SYSTEM,
    );

  showAgent() {
    this.seen_version = this.run.version;
  }

  delegate = (parent: number, count = 1, fields = {}) =>
    this.send(commands.delegate(parent, count, fields)).made;
  report = (trace: number, body: unknown = report()) =>
    this.send({ type: "submit_report", trace, attempt: this.trace(trace).attempt, report: body });
  validate = (trace: number, outcome: "passed" | "failed") =>
    this.send(commands.validated(this.trace(trace), outcome), MODEL);

  /** Reports, and has a model validate. */
  finish(trace: number, outcome: "passed" | "failed" = "passed", body: unknown = report()) {
    this.report(trace, body);
    this.validate(trace, outcome);
  }

  review(child: number, decision: string, fields = {}, actor = AGENT) {
    const { path, attempt } = this.trace(child);
    return this.send(
      {
        type: "review_report",
        trace: path.at(-1),
        child,
        attempt,
        ruling: commands.ruling(decision, fields),
      },
      actor,
    );
  }

  act = (trace: number, action_id: string, fields = {}) =>
    this.send({ type: "take_action", trace, action_id, note: null, drop: false, ...fields });
  stop = (trace: number, actor = AGENT) =>
    this.send({ type: "stop_trace", trace, reason: "Enough.", no_report: false }, actor);
  rewind = (trace: number, sequence: number) =>
    this.send({ type: "rewind", trace, sequence, reason: "Wrong turn.", past: this.past(sequence) }, PERSON);

  /** A `full` run from a checkout, whose plan is approved and accepted. */
  static building({ run, ...setup }: Setup = {}, checks = ["npm test"]) {
    const given = new Scenario({ scope: "full", ...setup, run: { checkout: CHECKOUT, ...run } });
    given.submit();
    if (given.run.ticket) given.verdict("approve");
    if (!given.run.approval) given.decide("approve");
    given.send({ type: "start_work", base: BASE, checks, inherits: [], carried: 0 });
    return given;
  }

  evidenceCommand(observed: object = evidence(), fields = {}) {
    const claim = this.read(this.run.work?.claim) ?? null;
    return { type: "submit_evidence", attempt: this.trace(0).attempt, evidence: observed, claim, ...fields };
  }

  collect = (observed?: object, fields = {}) => this.send(this.evidenceCommand(observed, fields));
  direct = (text: string, key?: string) => this.send({ type: "add_direction", text, key });
  /** A person's verdict on the last attempt. */
  verdictCommand = (outcome: string, fields = {}) => ({
    ...{ type: "validate", trace: 0, attempt: this.run.work?.attempts.at(-1)?.attempt ?? 1 },
    ...{ outcome, reason: "I looked.", evidence: this.lastEvidence, ...fields },
  });
  judge = (outcome: string, fields = {}) => this.send(this.verdictCommand(outcome, fields), PERSON);

  get lastEvidence() {
    return this.read(this.run.work?.attempts.at(-1)?.evidence) ?? null;
  }

  revocationCommand = (fields = {}) => ({
    ...this.verdictCommand("failed", fields),
    type: "revoke_signature",
  });

  startSubAgent = (external_id: string, parent = 0, prompt: string | null = "Add the limit.") =>
    this.send({ type: "start_sub_agent", trace: parent, external_id, prompt }).made[0];

  /** `content` is what it wrote, if anything. */
  subAgentReport(trace: number, message: string | null, content?: string) {
    const verdict = this.read(ownReports(this.trace(trace)).at(-1)?.validations.at(-1)?.body) ?? null;
    return { type: "report_sub_agent", trace, message, evidence: content && evidence(content, []), verdict };
  }

  subAgentReview = (trace: number, can_go_on = true) => ({
    type: "review_sub_agent",
    trace,
    attempt: this.trace(trace).attempt,
    can_go_on,
  });
}

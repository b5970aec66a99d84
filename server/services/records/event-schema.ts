import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { type Envelope, EVENT_VERSION, type Event, type EventBody } from "@/server/protocol/events";
import { isUuid } from "@/server/protocol/ids";
import { ReviewReply, Verdict } from "@/server/protocol/review/reply";
import * as run from "@/server/protocol/run/records";
import type { RunOrigin } from "@/server/protocol/run/state";
import { ReportOutcome, RetryFrom, ReviewDecision } from "@/server/protocol/trace/objects";
import { TraceBound, TraceStatus, ValidationOutcome } from "@/server/protocol/trace/records";
import type { Work } from "@/server/protocol/trace/state";

// Events that this server wrote are trusted. These schemas are for events from a file, which anyone can write.

/** Every field, the optional ones too. */
type Shape<Fields> = Record<keyof Fields, z.ZodType>;

const count = z.int32().min(0);
const tokens = z.int().min(0).max(1e12);
const text = z.string();
const name = z.string().max(4000);
const time = z.iso.datetime();
const uuid = z.string().refine(isUuid, "must be a UUID");
const ref = z.string().regex(/^[0-9a-f]{64}$/);
const contextId = z.string().regex(/^[\w-]{1,100}$/);

const findings = z.array(
  run.Finding.pick({ severity: true, title: true, detail: true, quote: true, origin: true }),
);
const brief = z.object({ body: ref, title: name, refs: z.array(contextId) });
const filed = z.object({ body: ref, outcome: ReportOutcome, suggests_task: z.boolean() });
const report = filed.extend({
  attempt: count,
  sequence: count,
  validations: z.array(z.object({ outcome: ValidationOutcome, body: ref })),
});
const review = z.object({ decision: ReviewDecision, body: ref, retry_from: RetryFrom.nullable() });
const flag = z.object({ reason: run.TraceItemReason, detail: text, child: count.nullable() });

const work = z.object({
  number: count,
  title: name,
  status: TraceStatus,
  attempt: count,
  batch: count,
  brief: ref.nullable(),
  brief_version: count,
  brief_since: count,
  brief_history: z.array(z.object({ version: count, body: ref, effective_at_sequence: count })),
  given_refs: z.array(contextId),
  corrections: count,
  stopped_attempt: count.nullable(),
  report: report.nullable(),
  report_history: z.array(report),
  ticket: count.nullable(),
  attention: flag
    .extend({ alarm: z.boolean(), sequence: count, since: time, to: text.nullable() })
    .nullable(),
  reviews: z.array(review.extend({ attempt: count, batch: count, sequence: count, by: Actor })),
  owed: z
    .object({ kind: z.enum(["delegate", "resume"]), brief: brief.nullable(), sequence: count })
    .nullable(),
  replans: z.array(
    z.object({
      child: count,
      goal_id: name.nullable(),
      retry_from: RetryFrom,
      requested_at_sequence: count,
      received_at_sequence: count.nullable(),
      ready: z.boolean(),
    }),
  ),
  replans_spent: count,
  root_validations_spent: count,
} satisfies Shape<Work & { number: number }>);

const origin = z.object({
  id: uuid,
  project_id: uuid,
  scope: run.Scope,
  title: name,
  external_id: name.nullable(),
  generation: count,
  repository: name.nullable(),
  author: run.Author,
  anchor: ref.nullable(),
  request: ref.nullable(),
  max_review_rounds: count,
  person_required: z.boolean(),
  refused_before: z.array(name).optional(),
  builtin: run.Builtin.optional(),
} satisfies Shape<RunOrigin>);

const onTrace = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ trace: count, ...shape });

/** The compiler holds this to the events' types: a new event, or a new field, has to be added here. If it names a body, add it to `bodiesOfEvent` too. */
const BODIES: { [Type in Event["type"]]: z.ZodType<Omit<EventBody & { type: Type }, "type">> } = {
  run_created: z.object({ run: origin }),
  questions_asked: z.object({ round: count, questions: ref, count }),
  questions_answered: z.object({ round: count, answers: ref }),
  anchor_proposed: z.object({ anchor: ref.nullable() }),
  agent_stepped: z.object({ role: run.AgentRole, model: name, tokens }),
  anchor_confirmed: z.object({ anchor: ref }),
  plan_submitted: z.object({
    revision: count,
    draft: run.Revision.pick({ digest: true, format: true, bytes: true, body: true, attachments: true }),
    rebuttals: z.array(z.object({ id: name, text })),
  }),
  plan_repeated: z.object({ revision: count }),
  refusal_recalled: z.object({ run_id: uuid }),
  review_requested: z.object({}),
  person_requested: z.object({ reason: run.PersonReason, detail: text }),
  verdict_given: z.object({
    round: run.Round.omit({ created_at: true }),
    findings,
    earlier: ReviewReply.shape.earlier,
  }),
  verdict_late: z.object({ late: run.Exchange.extend({ revision: count, verdict: Verdict }) }),
  tokens_spent: z.object({ tokens }),
  decision_made: z.object({ decision: run.Decision.omit({ by: true, created_at: true }), findings }),
  findings_waived: z.object({ ids: z.array(name), reason: text }),
  plan_approved: z.object({ revision: count }),
  plan_sent_back: z.object({}),
  bound_raised: z.object({
    bound: z.enum(["rounds", "no_progress", "budget", "root_validations"]),
    by: z.int().min(0),
  }),
  run_parked: z.object({ reason: run.ParkedReason, detail: text, to: text.nullable() }),
  run_resumed: z.object({}),
  agent_silent: z.object({ reason: z.literal("stalled"), detail: text, alarm: z.boolean() }),
  agent_heard: z.object({}),
  run_imported: z.object({ id: uuid, project_id: uuid }),
  run_ended: z.object({ status: z.enum(["completed", "failed", "stopped"]), reason: text.nullable() }),

  children_delegated: onTrace({
    children: z.array(
      z.object({
        number: count,
        brief,
        goal_id: name.nullable(),
        external_id: name.nullable(),
        author: run.Author,
      }),
    ),
  }),
  context_stored: onTrace({
    item: z.object({
      ref_id: contextId,
      version: ref,
      source: text,
      kind: text,
      summary: text,
      bytes: count,
      body: ref,
    }),
  }),
  report_corrected: onTrace({ faults: count }),
  report_filed: onTrace({ report: filed }),
  validation_requested: onTrace({}),
  validation_given: onTrace({ outcome: ValidationOutcome, body: ref, overrules: z.boolean(), tokens }),
  validation_late: onTrace({ body: ref, tokens }),
  trace_flagged: onTrace(flag.shape),
  report_reviewed: onTrace({ review, next_brief: brief.nullable() }),
  replans_ready: onTrace({ batch: count }),
  action_taken: onTrace({ note: text.nullable() }),
  action_dropped: onTrace({ note: text }),
  replan_taken: onTrace({ batch: count, note: text }),
  root_returned: onTrace({}),
  trace_stopped: onTrace({ reason: text }),
  traces_closed: onTrace({ numbers: z.array(count) }),
  trace_granted: onTrace({ bound: TraceBound, by: count }),
  trace_rewound: onTrace({ to: count, reason: text }),
  traces_abandoned: onTrace({ numbers: z.array(count) }),
  traces_restored: onTrace({ works: z.array(work) }),
};

const envelope = {
  v: z.literal(EVENT_VERSION),
  sequence: count,
  at: time,
  actor: Actor,
  follows: z.literal(true).optional(),
} satisfies Shape<Envelope>;

export const EVENT_SCHEMAS = new Map<unknown, z.ZodType>(
  Object.entries(BODIES).map(([type, body]) => [
    type,
    (body as z.ZodType as z.ZodObject).extend({ ...envelope, type: z.literal(type) }),
  ]),
);

import { z } from "zod";
import { Actor, PersonRef } from "@/server/protocol/actor";
import { FreeForm, Id, Label, RootTaskAnchor, Until, Wait } from "@/server/protocol/fields";
import { PageInput } from "@/server/protocol/paging";
import { Attachment, ExternalId, PlanField, Question } from "@/server/protocol/run/inputs";
import { Progress } from "@/server/protocol/run/progress";
import * as record from "@/server/protocol/run/records";
import { AllowedDecision, RunStatus, Scope, WaitingOn } from "@/server/protocol/run/records";
import { Policy } from "@/server/protocol/settings";
import { ShortText } from "@/server/protocol/stored-fields";
import { TraceStatus } from "@/server/protocol/trace/records";
import { CheckoutFacts } from "@/server/protocol/work/evidence";

export const RunSummary = z
  .object({
    id: z.string(),
    url: z.string(),
    project_id: z.string(),
    title: z.string(),
    scope: record.Scope,
    phase: record.Phase,
    status: record.RunStatus,
    waiting_on: record.WaitingOn,
    progress: Progress,
    progress_note: z.string().describe("A few words on `progress`, for people. They may change."),
    parked_reason: record.ParkedReason.nullable(),
    version: z.int(),
    sequence: z.int(),
    root_trace_id: z.string(),
    revision: z.int().describe("From 1; 0 until there is a plan."),
    approved_revision: z.int().nullable(),
    rounds_spent: z.int(),
    max_review_rounds: z.int(),
    author: record.Author,
    owner: PersonRef.nullable().describe("The person whose agent does the work, where that is known."),
    builtin: record.Builtin.nullable().describe("What the server's own agents do in this run."),
    repository: z.string().nullable(),
    repository_name: z
      .string()
      .nullable()
      .describe("The remote as `host/path`, however it was cloned; else the folder."),
    branch: z.string().nullable(),
    checkout: CheckoutFacts.nullable().describe(
      "Where the work is done. Such a run completes only on observed evidence.",
    ),
    planned_in: CheckoutFacts.nullable().describe("Where the plan of a run with no checkout was made."),
    pull_request: z.string().nullable().describe("The address of the one that it was started for."),
    external_id: z.string().nullable(),
    end_reason: z.string().nullable(),
    imported: z
      .object({ id: z.string(), status: record.RunStatus })
      .nullable()
      .describe("The run that this is a read-only copy of."),
    person_required: z
      .boolean()
      .describe("A person has refused this work, so a model's approval is not enough."),
    trace_count: z.int(),
    build_since: z.int().describe("The sequence at which the current build began."),
    created_at: z.string(),
    updated_at: z.string(),
  })
  .meta({ id: "RunSummary" });
export type RunSummary = z.infer<typeof RunSummary>;

export const RunView = RunSummary.extend({
  anchor: RootTaskAnchor.nullable(),
  request: z.string().nullable(),
  directions: z
    .array(z.object({ key: z.string(), text: z.string(), created_at: z.string() }))
    .describe("What the user said after the request. A later one outranks the plan and the checklist."),
  questions: z
    .array(
      z.object({
        round: z.int(),
        questions: z.array(Question),
        answers: z.array(z.string().nullable()).nullable(),
        answered_by: Actor.nullable(),
      }),
    )
    .describe("The clarifier's rounds of questions."),
  proposed_anchor: RootTaskAnchor.nullable(),
  policy: Policy.describe("The project's policy, tightened once a person has refused."),
  approved_by: Actor.nullable(),
  approved_in: z
    .string()
    .nullable()
    .describe("The run in which the plan was approved, where that is another."),
  approved_plan: PlanField.nullable().describe(
    "The text to follow, where a person edited it before approving.",
  ),
  attention: z
    .object({ reason: record.ItemReason, detail: z.string(), alarm: z.boolean(), since: z.string() })
    .nullable()
    .describe("Why a person is needed."),
  refused_in: z.string().nullable().describe("The run in which a person refused this revision's text."),
  stall: z.object({ detail: z.string(), alarm: z.boolean(), since: z.string() }).nullable(),
  revisions: z.array(record.Revision),
  rounds: z.array(record.Round.extend({ findings: z.array(record.Finding) })),
  late_verdicts: z.array(record.LateVerdict),
  findings: z.array(record.Finding),
  decisions: z.array(record.Decision).describe("People's decisions, with their notes and comments."),
  allowed_decisions: z.array(AllowedDecision).describe("What a person may decide now; empty for agents."),
  may_not_sign: z
    .string()
    .nullable()
    .describe("Why you may not approve, sign or waive here, if the work is your own agent's."),
  collected: z.boolean().describe("An agent has read this version of the run."),
  tokens_spent: z.int(),
  next: z.string().describe("What the agent should do now."),
}).meta({ id: "Run" });
export type RunView = z.infer<typeof RunView>;

export const RevisionView = z.object({
  revision: z.int(),
  digest: z.string(),
  plan: PlanField,
  attachments: z.array(Attachment),
});
export type RevisionView = z.infer<typeof RevisionView>;

export const DocumentEntry = z.object({
  ref_id: z.string(),
  version: z.string(),
  name: z.string().describe("The context item's `source`."),
  summary: z.string(),
  bytes: z.int(),
  trace_id: z.string(),
  trace_title: z.string(),
  trace_status: TraceStatus,
  depth: z.int(),
  standing: z
    .enum(["accepted", "pending", "set_aside"])
    .describe("`accepted` where a report that cites it passed validation and was accepted."),
});
export type DocumentEntry = z.infer<typeof DocumentEntry>;

export const DocumentView = DocumentEntry.extend({ content: z.union([z.string(), FreeForm]) });
export type DocumentView = z.infer<typeof DocumentView>;

export const AgentsView = z.object({
  planner: z.object({ name: z.string(), family: z.string().nullable() }).nullable(),
  cannot_plan: z.string().nullable().describe("Why the built-in agents cannot work here."),
  cannot_build: z.string().nullable().describe("Why they cannot build here."),
  warning: z.string().nullable(),
});
export type AgentsView = z.infer<typeof AgentsView>;

export const EventView = z.object({
  sequence: z.int(),
  type: z.string(),
  trace_id: z.string().nullable(),
  actor: Actor,
  created_at: z.string(),
  summary: z.string(),
  data: z.record(z.string(), z.unknown()),
  hash: z.string(),
});
export type EventView = z.infer<typeof EventView>;

export const GetRunInput = z.strictObject({ id: Id, wait: Wait, until: Until });

export const GetRevisionInput = z.strictObject({ id: Id, revision: z.int() });

export const ListEventsInput = PageInput.extend({ id: Id });

export const ListDocumentsInput = PageInput.extend({ id: Id });
export type ListDocumentsInput = z.infer<typeof ListDocumentsInput>;

export const GetDocumentInput = z.strictObject({ id: Id, ref_id: Label });
export type GetDocumentInput = z.infer<typeof GetDocumentInput>;

export const ListRunsInput = PageInput.extend({
  status: RunStatus.optional(),
  progress: Progress.optional(),
  repository: ShortText.min(1).optional().describe("A `repository_name`, or any address of that remote."),
  branch: ShortText.min(1).optional().describe("The whole name."),
  scope: Scope.optional(),
  waiting_on: WaitingOn.optional(),
  project_id: Id.optional(),
  external_id: ExternalId.optional(),
  search: Label.optional().describe("Words from the title or the plan."),
});
export type ListRunsInput = z.infer<typeof ListRunsInput>;

export const ListRepositoriesInput = PageInput.extend({ project_id: Id.optional() });
export type ListRepositoriesInput = z.infer<typeof ListRepositoriesInput>;

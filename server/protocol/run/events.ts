import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { defineEvent, named, namedEach, noBodies } from "@/server/protocol/define-event";
import { ReviewReply, Verdict } from "@/server/protocol/review/reply";
import { Count, Sha256, ShortText, TokenCount, Uuid } from "@/server/protocol/stored-fields";
import { plural } from "@/server/protocol/text";
import { REASON_LABELS } from "./reasons";
import * as record from "./records";

const DECIDED: Record<record.DecisionKind, string> = {
  approve: "approved the plan",
  request_changes: "requested changes",
  reject: "rejected the run",
  resume: "resumed the run",
  escalate: "escalated the run",
  review_again: "asked for a new review",
};

const findings = z.array(record.NewFinding);

/** What each does to the run is in evolve-run.ts and evolve-plan.ts. */
export const RUN_EVENTS = [
  defineEvent("run_created", {
    fields: { run: record.RunOrigin },
    wording: () => "created the run",
    bodies: ({ run }) => [...named("anchor", run.anchor), ...named("text", run.request)],
    newVersion: true,
  }),
  defineEvent("author_added", {
    fields: { family: ShortText },
    wording: () => "noted that a model of another family took part",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("questions_asked", {
    fields: { round: Count, questions: Sha256, count: Count },
    wording: ({ count }) => `asked ${plural(count, "question")}`,
    bodies: ({ questions }) => named("questions", questions),
    newVersion: true,
  }),
  defineEvent("questions_answered", {
    fields: { round: Count, answers: Sha256 },
    wording: () => "answered the questions",
    bodies: ({ answers }) => named("answers", answers),
    newVersion: true,
  }),
  defineEvent("anchor_proposed", {
    fields: { anchor: Sha256.nullable() },
    wording: ({ anchor }) => (anchor ? "proposed a goal" : "left the goal to a person"),
    bodies: ({ anchor }) => named("anchor", anchor),
    newVersion: true,
  }),
  defineEvent("anchor_confirmed", {
    fields: { anchor: Sha256 },
    wording: () => "confirmed the goal",
    bodies: ({ anchor }) => named("anchor", anchor),
    newVersion: true,
  }),
  defineEvent("plan_submitted", {
    fields: {
      revision: Count,
      draft: record.Draft,
      rebuttals: z.array(z.object({ id: ShortText, text: z.string() })),
    },
    wording: ({ revision }) => `submitted revision ${revision}`,
    bodies: ({ draft }) => [...named("plan", draft.body), ...namedEach("text", draft.attachments)],
    newVersion: true,
  }),
  defineEvent("plan_repeated", {
    fields: { revision: Count },
    wording: ({ revision }) => `sent refused revision ${revision} again`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("refusal_recalled", {
    fields: { run_id: Uuid },
    wording: () => "found that a person has refused this text before",
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("review_requested", {
    fields: {},
    wording: () => "asked a model for a review",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("person_requested", {
    fields: { reason: record.PersonReason, detail: z.string() },
    wording: ({ reason }) => `asked for a person (${REASON_LABELS[reason].toLowerCase()})`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("verdict_given", {
    fields: { round: record.Round.omit({ created_at: true }), findings, earlier: ReviewReply.shape.earlier },
    wording: ({ round: { repeat_of, verdict, round_index } }) =>
      repeat_of
        ? `had refused this text before, which stands as round ${round_index}`
        : `${DECIDED[verdict]} in round ${round_index}`,
    bodies: ({ round }) => named("transcript", round.transcript),
    newVersion: true,
  }),
  defineEvent("verdict_late", {
    fields: { late: record.Exchange.extend({ revision: Count, verdict: Verdict }) },
    wording: ({ late }) => `answered too late on revision ${late.revision}`,
    bodies: ({ late }) => named("transcript", late.transcript),
    newVersion: false,
  }),
  defineEvent("agent_stepped", {
    fields: { role: record.AgentRole, model: ShortText, tokens: TokenCount },
    wording: ({ role, tokens }) => `took a step as ${role}, for ${plural(tokens, "token")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("tokens_spent", {
    fields: { tokens: TokenCount },
    wording: ({ tokens }) => `spent ${plural(tokens, "token")} without an answer`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("decision_made", {
    fields: { decision: record.Decision.omit({ by: true, created_at: true }), findings },
    wording: ({ decision }) => (decision.revoked ? "revoked the approval" : DECIDED[decision.decision]),
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("findings_waived", {
    fields: { ids: z.array(ShortText), reason: z.string() },
    wording: ({ ids }) => `waived ${ids.join(", ")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("plan_approved", {
    fields: { revision: Count },
    wording: ({ revision }) => `countersigned revision ${revision}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("approval_carried", {
    fields: { run_id: Uuid, by: Actor, checklist: Sha256.nullable() },
    wording: () => "took over the plan's approval from the run in which it was given",
    bodies: ({ checklist }) => named("checklist", checklist),
    newVersion: false,
  }),
  defineEvent("plan_sent_back", {
    fields: {},
    wording: () => "sent the plan back to its author",
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("bound_raised", {
    fields: { bound: record.RunBound, by: z.int().min(0) },
    wording: ({ bound, by }) =>
      `raised the bound on ${bound.replaceAll("_", " ")} by ${by.toLocaleString("en")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("run_parked", {
    fields: { reason: record.ParkedReason, detail: z.string(), to: z.string().nullable() },
    wording: ({ reason }) => `parked the run (${REASON_LABELS[reason].toLowerCase()})`,
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("run_resumed", {
    fields: {},
    wording: () => "set the run going again",
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("agent_silent", {
    fields: { reason: z.literal("stalled"), detail: z.string(), alarm: z.boolean() },
    wording: () => "noticed that the agent is silent",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("agent_heard", {
    fields: {},
    wording: () => "sent a heartbeat",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("run_imported", {
    fields: { id: Uuid, project_id: Uuid },
    wording: () => "imported the run as a record",
    bodies: noBodies,
    newVersion: true,
  }),
  defineEvent("run_ended", {
    fields: { status: record.RunStatus.exclude(["active", "parked"]), reason: z.string().nullable() },
    wording: ({ status }) => `ended the run as ${status}`,
    bodies: noBodies,
    newVersion: true,
  }),
];

export type RunEvent = z.infer<(typeof RUN_EVENTS)[number]["schema"]>;

import { z } from "zod";
import type { Event } from "@/server/protocol/events";
import { FreeForm, RootTaskAnchor } from "@/server/protocol/fields";
import type { BodyRef } from "@/server/protocol/run/records";
import { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import { ValidationResult } from "@/server/protocol/trace/records";
import type { Work } from "@/server/protocol/trace/state";
import { PlanField, Question } from "@/server/protocol/wire/run-inputs";

const Transcript = z.object({
  prompt: z.array(z.union([z.string(), z.object({ body: z.string() })])),
  replies: z.array(z.string()),
});

/** What a body must look like, by what names it. */
export const ROLES = {
  text: z.string(),
  plan: PlanField,
  anchor: RootTaskAnchor,
  questions: z.array(Question),
  answers: z.array(z.string().nullable()),
  transcript: Transcript,
  brief: TaskBrief,
  report: TaskReport,
  validation: ValidationResult,
  ruling: Ruling,
  context: z.union([z.string(), FreeForm]),
};
export type Role = keyof typeof ROLES;
export type Named = [Role, BodyRef];

const named = (role: Role, ...refs: (BodyRef | null | undefined)[]) =>
  refs.flatMap((ref): Named[] => (typeof ref === "string" ? [[role, ref]] : []));
const namedEach = (role: Role, holders: { body: BodyRef }[]) =>
  holders.map(({ body }): Named => [role, body]);

export function bodiesOfWork(work: Work): Named[] {
  const reports = work.report ? [...work.report_history, work.report] : work.report_history;
  return [
    ...named("brief", work.brief, work.owed?.brief?.body),
    ...namedEach("brief", work.brief_history),
    ...namedEach("report", reports),
    ...reports.flatMap(({ validations }) => namedEach("validation", validations)),
    ...namedEach("ruling", work.reviews),
  ];
}

export function bodiesOfEvent(event: Event): Named[] {
  switch (event.type) {
    case "run_created":
      return [...named("anchor", event.run.anchor), ...named("text", event.run.request)];
    case "questions_asked":
      return named("questions", event.questions);
    case "questions_answered":
      return named("answers", event.answers);
    case "anchor_proposed":
    case "anchor_confirmed":
      return named("anchor", event.anchor);
    case "plan_submitted":
      return [...named("plan", event.draft.body), ...namedEach("text", event.draft.attachments)];
    case "verdict_given":
      return named("transcript", event.round.transcript);
    case "verdict_late":
      return named("transcript", event.late.transcript);
    case "children_delegated":
      return event.children.flatMap(({ brief }) => named("brief", brief.body));
    case "context_stored":
      return named("context", event.item.body);
    case "report_filed":
      return named("report", event.report.body);
    case "validation_given":
    case "validation_late":
      return named("validation", event.body);
    case "report_reviewed":
      return [...named("ruling", event.review.body), ...named("brief", event.next_brief?.body)];
    case "traces_restored":
      return event.works.flatMap(bodiesOfWork);
    default:
      return [];
  }
}

/** Works out which bodies a run needs and lacks. All events come first; the bodies may come in any order. */
export class BodyLedger {
  readonly sizes = new Map<BodyRef, number>();
  private readonly wanted = new Map<BodyRef, Role[]>();
  /** Only another body may name these, so every body is looked at in case it is one. */
  private readonly texts = new Set<BodyRef>();
  private readonly transcripts = new Map<BodyRef, BodyRef[]>();

  want(bodies: Named[]): void {
    for (const [role, ref] of bodies) {
      const roles = this.rolesOf(ref);
      if (!roles.includes(role)) this.wanted.set(ref, [...roles, role]);
    }
  }

  rolesOf(ref: BodyRef): Role[] {
    return this.wanted.get(ref) ?? [];
  }

  found(ref: BodyRef, value: unknown, size: number): void {
    this.sizes.set(ref, size);
    if (typeof value === "string") this.texts.add(ref);
    const { prompt, exchange } = (value ?? {}) as { prompt?: unknown } & Partial<ValidationResult>;
    const parts = prompt ? Transcript.safeParse(value).data?.prompt : undefined;
    if (parts)
      this.transcripts.set(
        ref,
        parts.flatMap((part) => (typeof part === "string" ? [] : part.body)),
      );
    if (this.rolesOf(ref).includes("validation")) this.want(named("transcript", exchange?.transcript));
  }

  /** The parts of each prompt that is needed. */
  *prompts(): Generator<BodyRef[]> {
    for (const [ref, parts] of this.transcripts) if (this.rolesOf(ref).includes("transcript")) yield parts;
  }

  *missing(): Generator<BodyRef> {
    for (const [ref, roles] of this.wanted) {
      if (!(roles.includes("transcript") ? this.transcripts : this.sizes).has(ref)) yield ref;
    }
    for (const parts of this.prompts()) yield* parts.filter((ref) => !this.texts.has(ref));
  }
}

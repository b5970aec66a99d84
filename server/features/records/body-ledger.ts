import { z } from "zod";
import { type BodyKind, type NamedBody, named } from "@/server/protocol/define-event";
import { FreeForm, RootTaskAnchor } from "@/server/protocol/fields";
import { PlanField, Question } from "@/server/protocol/run/inputs";
import type { BodyRef } from "@/server/protocol/run/records";
import { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import { ValidationResult } from "@/server/protocol/trace/records";
import { Evidence } from "@/server/protocol/work/evidence";
import { Checklist } from "@/server/protocol/work/records";

const Transcript = z.object({
  prompt: z.array(z.union([z.string(), z.object({ body: z.string() })])),
  replies: z.array(z.string()),
});

/** What a body must look like, by what names it. */
export const BODY_SCHEMAS = {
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
  checklist: Checklist,
  evidence: Evidence,
  context: z.union([z.string(), FreeForm]),
} satisfies Record<BodyKind, z.ZodType>;
/** Works out which bodies a run needs and lacks. All events come first; the bodies may come in any order. */
export class BodyLedger {
  readonly sizes = new Map<BodyRef, number>();
  private readonly wanted = new Map<BodyRef, BodyKind[]>();
  /** Only another body may name these, so every body is looked at in case it is one. */
  private readonly texts = new Set<BodyRef>();
  private readonly transcripts = new Map<BodyRef, BodyRef[]>();

  want(bodies: NamedBody[]): void {
    for (const [kind, ref] of bodies) {
      const kinds = this.kindsOf(ref);
      if (!kinds.includes(kind)) this.wanted.set(ref, [...kinds, kind]);
    }
  }

  kindsOf(ref: BodyRef): BodyKind[] {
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
    if (this.kindsOf(ref).includes("validation")) this.want(named("transcript", exchange?.transcript));
  }

  /** The parts of each prompt that is needed. */
  *prompts(): Generator<BodyRef[]> {
    for (const [ref, parts] of this.transcripts) if (this.kindsOf(ref).includes("transcript")) yield parts;
  }

  *missing(): Generator<BodyRef> {
    for (const [ref, kinds] of this.wanted) {
      if (!(kinds.includes("transcript") ? this.transcripts : this.sizes).has(ref)) yield ref;
    }
    for (const parts of this.prompts()) yield* parts.filter((ref) => !this.texts.has(ref));
  }
}

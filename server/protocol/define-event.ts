import { z } from "zod";
import type { BodyRef } from "./run/records";

export type BodyKind =
  | "text"
  | "plan"
  | "anchor"
  | "questions"
  | "answers"
  | "transcript"
  | "brief"
  | "report"
  | "validation"
  | "ruling"
  | "checklist"
  | "evidence"
  | "context";
export type NamedBody = [BodyKind, BodyRef];

/** Null and undefined are passed over. */
export function named(kind: BodyKind, ...refs: (BodyRef | null | undefined)[]): NamedBody[] {
  return refs.flatMap((ref): NamedBody[] => (typeof ref === "string" ? [[kind, ref]] : []));
}

export function namedEach(kind: BodyKind, holders: { body: BodyRef }[]): NamedBody[] {
  return holders.map(({ body }) => [kind, body]);
}

export const noBodies = (): NamedBody[] => [];

export type EventTraits<Fields> = {
  /** What the event's actor did, to follow their name. It holds no agent's text. */
  wording(event: Fields): string;
  /** The stored bodies that it refers to. An import must bring them, and `verify` looks for them. */
  bodies(event: Fields): NamedBody[];
  /** Whether it raises the run's `version`, so that a person who read the run before must read it again. */
  newVersion: boolean;
};

/** The fields give the event its type, and check each event of an imported file. */
export function defineEvent<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  { fields, ...traits }: { fields: Shape } & EventTraits<z.output<z.ZodObject<Shape>>>,
) {
  return { type, schema: z.object({ type: z.literal(type), ...fields }), ...traits };
}

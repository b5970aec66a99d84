import { z } from "zod";
import { Actor } from "./actor";
import type { EventTraits } from "./define-event";
import { RUN_EVENTS, type RunEvent } from "./run/events";
import { Count, Timestamp } from "./stored-fields";
import { TRACE_EVENTS, type TraceEvent } from "./trace/events";
import { WORK_EVENTS, type WorkEvent } from "./work/events";

/** Stored with every event. A reader refuses a version that it does not know. */
export const EVENT_VERSION = 1;

export type EventBody = RunEvent | TraceEvent | WorkEvent;
const Envelope = z.object({
  v: z.literal(EVENT_VERSION),
  sequence: Count,
  at: Timestamp,
  actor: Actor,
  /** It belongs to the same command as the event before. */
  follows: z.literal(true).optional(),
});
export type Envelope = z.infer<typeof Envelope>;

export type Event = Envelope & EventBody;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

const DEFINITIONS = [...RUN_EVENTS, ...TRACE_EVENTS, ...WORK_EVENTS];
const TRAITS = new Map<string, unknown>(DEFINITIONS.map((each) => [each.type, each]));
const traitsOf = ({ type }: EventBody) => TRAITS.get(type) as EventTraits<EventBody>;

/** By type. Events that this server wrote are trusted; these check the events of a file. */
export const EVENT_SCHEMAS = new Map<unknown, z.ZodType>(
  DEFINITIONS.map(({ type, schema }) => [type, Envelope.extend(schema.shape)]),
);

export const describeEvent = (event: EventBody) => traitsOf(event).wording(event);
export const bodiesOfEvent = (event: EventBody) => traitsOf(event).bodies(event);
export const raisesVersion = (event: EventBody) => traitsOf(event).newVersion;

/** It raised the version, and did not merely follow from someone's command. */
export function startsVersion(event: Event): boolean {
  return raisesVersion(event) && !(event.follows && event.actor.kind === "system");
}

/** Where a replay up to `sequence` stops. Halfway through a command is no state that the run was ever in. */
export function isBeyond(event: Envelope, sequence: number): boolean {
  return event.sequence > sequence && !event.follows;
}

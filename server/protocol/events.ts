import type { Actor } from "./actor";
import type { RunEvent } from "./run/events";
import type { TraceEvent } from "./trace/events";

/** Stored with every event. A reader refuses a version that it does not know. */
export const EVENT_VERSION = 1;

export type EventBody = RunEvent | TraceEvent;
export type Envelope = {
  v: typeof EVENT_VERSION;
  sequence: number;
  at: string;
  actor: Actor;
  /** It belongs to the same command as the event before. */
  follows?: true;
};
export type Event = Envelope & EventBody;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** Where a replay up to `sequence` stops. Halfway through a command is no state that the run was ever in. */
export function isBeyond(event: Envelope, sequence: number): boolean {
  return event.sequence > sequence && !event.follows;
}

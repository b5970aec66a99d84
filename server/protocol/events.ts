import type { Actor } from "./actor";
import type { RunEvent } from "./run/events";
import type { TraceEvent } from "./trace/events";

/** Stored with every event. A reader refuses a version that it does not know. */
export const EVENT_VERSION = 1;

export type EventBody = RunEvent | TraceEvent;
export type Envelope = { v: typeof EVENT_VERSION; sequence: number; at: string; actor: Actor };
export type Event = Envelope & EventBody;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

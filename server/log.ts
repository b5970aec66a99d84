import { pino } from "pino";

/** Structured lines on standard error. Keys, plans and replies never go here. */
export const log = pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, pino.destination(2));

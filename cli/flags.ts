import { InvalidArgumentError } from "commander";
import type { Rebuttal } from "@/server/protocol/run/inputs";

/** Two weeks: a timer overflows at 24 days. */
const MOST_SECONDS = 14 * 86_400;

export function seconds(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= MOST_SECONDS) return Number(text);
  throw new InvalidArgumentError(`It must be a number of seconds from 0 to ${MOST_SECONDS}.`);
}

export function wholeNumberTo(most: number) {
  return (text: string): number => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

export function filled(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError("It must not be blank.");
}

/** A run's id, or its link. */
export function runId(text: string): string {
  const id = /\/runs\/([\w-]+)/.exec(text)?.[1] ?? text.trim();
  if (/^[\w-]+$/.test(id)) return id;
  throw new InvalidArgumentError("It must be a run's id or link.");
}

export function rebuttals(text: string, earlier: Rebuttal[] = []): Rebuttal[] {
  const [, id, answer] = /^\s*(F\d+)\s*=\s*(\S.*)$/is.exec(text) ?? [];
  if (id && answer) return [...earlier, { id: id.toUpperCase(), text: answer }];
  throw new InvalidArgumentError('Write it as F2="why the finding is wrong".');
}

export function commaList(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

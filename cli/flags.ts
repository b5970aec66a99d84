import { InvalidArgumentError, Option } from "commander";
import { LIMITS } from "@/server/protocol/limits";
import type { Rebuttal } from "@/server/protocol/run/inputs";
import { isSeconds, MOST_SECONDS } from "./hook/flags";

export function seconds(text: string): number {
  if (isSeconds(text)) return Number(text);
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

export function checkCommand(text: string): string {
  if (text.length <= LIMITS.commandCharacters) return filled(text);
  throw new InvalidArgumentError(
    `It may have ${LIMITS.commandCharacters} characters. Put a longer one in a script.`,
  );
}

export const checkCommands = (text: string, earlier: string[] = []) => [...earlier, checkCommand(text)];

export const timeoutOption = () =>
  new Option("--timeout <seconds>", "how long to wait").argParser(seconds).default(86_400, "a day");

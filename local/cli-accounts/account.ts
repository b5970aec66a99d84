import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { Variables } from "@/local/data-folder";
import { decodeText } from "@/local/decode-text";

/** Where a coding agent sends a review, and who pays. `setup` shows this, and the server starts the agent by it. */
export type Account = {
  recipient: string;
  billed: string;
  /** The address of a gateway or a local server. Empty where there is one, but only the agent knows where. */
  gateway: string | undefined;
  /** The variables that the server must have for it. */
  needs: string[];
  /** Go over the server's variables. Undefined unsets. */
  variables: Variables;
  /** Those of the user's settings that choose the account, in the agent's own terms. */
  settings: Record<string, unknown>;
};

export const homeOf = (variables: Variables) => variables.HOME ?? homedir();

/** Without the login or the query, which may hold a secret. */
export const shownAddress = (address: string) => address.replace(/(?<=\/\/)[^/]*@|[?#].*/g, "");

export function only<Value>(fields: Record<string, Value> = {}, names: RegExp): Record<string, Value> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.test(name)));
}

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(printParseErrorCode(errors[0].error));
  return value;
}

/** A file that cannot be read throws: without it, the review could go to another account. */
export function readConfig<Config>(
  path: string,
  parser: (text: string) => unknown = parseJsonc,
): Partial<Config> {
  try {
    return (existsSync(path) && parser(decodeText(readFileSync(path)))) || {};
  } catch (error) {
    // Further lines quote the file.
    const [cause] = (error as Error).message.split("\n");
    throw new Error(`Cannot read ${path}, which says whose account reviews: ${cause}`);
  }
}

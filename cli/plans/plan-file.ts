import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { isSafeNumber, parse } from "lossless-json";
import { messageOf, oneLine } from "@/cli/output/terminal";
import { headline, isJsonObject, type Plan, planText } from "@/server/protocol/text";
import { isRegularFile, readText, readTextFile } from "./read-text";

export type PlanFile = {
  plan: Plan;
  /** Absent for standard input and pipes. */
  path?: string;
  /** What makes a later call the same piece of work. */
  identity: string;
};

/** An object goes as JSON, unless parsing would round a number or drop a repeated key: then the text is the plan. */
export function jsonPlan(text: string, name: string): Plan {
  const source = planText(text);
  let survives = true;
  try {
    const value: unknown = JSON.parse(source);
    parse(source, null, {
      parseNumber: (digits) => {
        survives &&= isSafeNumber(digits);
        return digits;
      },
      onDuplicateKey: () => {
        survives = false;
      },
    });
    return survives && isJsonObject(value) ? value : text;
  } catch (error) {
    throw new Error(
      `${name} is not valid JSON: ${error instanceof RangeError ? "it is nested too deeply" : oneLine(messageOf(error))}.`,
    );
  }
}

export async function readPlanFile(file: string, title?: string): Promise<PlanFile> {
  const name = file === "-" ? "standard input" : file;
  const text = await (file === "-" ? readText(process.stdin, name) : readTextFile(file));
  if (!text.trim()) throw new Error(`There is no plan in ${name}: it is blank.`);
  const plan = /\.json$/i.test(file) ? jsonPlan(text, name) : text;

  if (file !== "-" && isRegularFile(file)) {
    const path = realpathSync.native(file);
    return { plan, path, identity: `file:${hostname()}:${path}` };
  }
  // A pipe has no name, so its plan is known by the folder that it is sent from and by its title.
  const firstWords = headline(/[\p{L}\p{N}].*/u.exec(text)?.[0] ?? "");
  return { plan, identity: `input:${hostname()}:${process.cwd()}:${title ?? firstWords}` };
}

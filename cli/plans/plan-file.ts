import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { oneLine } from "@/cli/output/terminal";
import { isRegularFile } from "@/local/regular-file";
import { jsonPlan } from "@/server/protocol/json-plan";
import { headline, messageOf, type Plan } from "@/server/protocol/text";
import { readText, readTextFile } from "./read-text";

export type PlanFile = {
  plan: Plan;
  /** Absent for standard input and pipes. */
  path?: string;
  /** What makes a later call the same piece of work. */
  identity: string;
};

function readJsonPlan(text: string, name: string): Plan {
  try {
    return jsonPlan(text);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${oneLine(messageOf(error))}.`);
  }
}

export async function readPlanFile(file: string, title?: string): Promise<PlanFile> {
  const name = file === "-" ? "standard input" : file;
  const text = await (file === "-" ? readText(process.stdin, name) : readTextFile(file));
  if (!text.trim()) throw new Error(`There is no plan in ${name}: it is blank.`);
  const plan = /\.json$/i.test(file) ? readJsonPlan(text, name) : text;

  if (file !== "-" && isRegularFile(file)) {
    const path = realpathSync.native(file);
    return { plan, path, identity: `file:${hostname()}:${path}` };
  }
  // A pipe has no name, so its plan is known by the folder that it is sent from and by its title.
  const firstWords = headline(/[\p{L}\p{N}].*/u.exec(text)?.[0] ?? "");
  return { plan, identity: `input:${hostname()}:${process.cwd()}:${title ?? firstWords}` };
}

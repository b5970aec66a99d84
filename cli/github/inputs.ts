import { text } from "node:stream/consumers";
import { z } from "zod";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { LIMITS } from "@/server/protocol/limits";
import { CheckCommand } from "@/server/protocol/work/evidence";

const Commands = z
  .string()
  .default("")
  .transform((lines) => [...new Set(lines.split("\n").flatMap((line) => line.trim() || []))])
  .pipe(z.array(CheckCommand).max(LIMITS.checks));

/** As in action.yml. */
const Inputs = z.object({
  url: z.string(),
  checks: Commands,
  prepare: Commands,
  validate: z.enum(["true", "false", "checks-only"], "must be true, false or checks-only").default("false"),
  // Empty where the job before has failed. The checks must not run here then.
  results: z.string().default(""),
  author: z.string().optional(),
  timeout: z.coerce.number("must be a number of seconds").positive().max(86_400).default(900),
});

/** With these, a step acts on the steps after it, or for the workflow. */
const POWERS = /^(?:GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY|TOKEN)|ACTIONS_\w*(?:TOKEN|URL)|INPUT_.*)$/;

/**
 * Reads all that the action was given, and leaves none of it for a check to find. The secrets come on standard
 * input, since any process can read the variables that its parent started with.
 */
export async function takeInputs() {
  const variables = { ...process.env };
  for (const name in variables) if (POWERS.test(name)) delete process.env[name];
  // This signal would otherwise open Node's debugger, and with it this process's memory.
  process.on("SIGUSR1", () => {});
  const [key = "", token = ""] = (await text(process.stdin)).split("\0").map((secret) => secret.trim());

  const given = Object.keys(Inputs.shape).map((name) => [
    name,
    variables[`INPUT_${name.toUpperCase()}`]?.trim() || undefined,
  ]);
  const parsed = Inputs.safeParse(Object.fromEntries(given));
  if (!parsed.success) throw new Error(`Bad input. ${describeIssues(issuesOf(parsed.error))}.`);
  return { ...parsed.data, key, token };
}

export type Inputs = Awaited<ReturnType<typeof takeInputs>>;

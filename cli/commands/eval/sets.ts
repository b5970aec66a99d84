import { z } from "zod";
import { note, oneLine } from "@/cli/output/terminal";
import { readPlanFile } from "@/cli/plans/plan-file";
import { readTextFile } from "@/cli/plans/read-text";
import { createTransport } from "@/client/transport";
import type { LabelledPlan } from "@/server/features/insights/wire/shapes";
import { describeIssues, issuesOf, RootTaskAnchor } from "@/server/protocol/fields";
import type { Page } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import { PlanField } from "@/server/protocol/run/inputs";
import { messageOf, planText } from "@/server/protocol/text";
import { isFolder, listSet } from "./set-files";

const LAYOUT = "A set is a folder with plans (.md, .txt or .json) in sound/ and flawed/.";

const About = z.strictObject({
  anchor: RootTaskAnchor.nullish(),
  conventions: z.string().nullish(),
  flaw: z.string().nullish(),
});

const readLines = async (path: string) => planText(await readTextFile(path));

async function readAbout(path: string | undefined): Promise<z.infer<typeof About>> {
  if (!path) return {};
  const text = await readLines(path);
  try {
    return About.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(issuesOf(error)) : messageOf(error);
    throw new Error(`Cannot use ${path}: ${oneLine(cause)}.`);
  }
}

export async function readSet(folder: string): Promise<LabelledPlan[]> {
  if (!isFolder(folder)) throw new Error(`${folder} is not a folder. ${LAYOUT}`);
  const files = listSet(folder);
  for (const { path, why } of files.passedOver) note(oneLine(`Passing over ${path}: ${why}.`));
  const conventions = files.conventions ? await readLines(files.conventions) : "";
  const plans: LabelledPlan[] = [];
  for (const { path, parts, label, about: aboutPath } of files.plans) {
    const { plan } = await readPlanFile(path);
    if (!PlanField.safeParse(plan).success) throw new Error(`There is no plan in ${path}: it is empty.`);
    const about = await readAbout(aboutPath);
    plans.push({
      name: parts.join("/"),
      label,
      kind: (label === "flawed" && parts.length > 2 && parts[1]) || null,
      flaw: about.flaw ?? null,
      plan,
      anchor: about.anchor ?? null,
      conventions: about.conventions ?? conventions,
      attachments: [],
    });
  }
  if (plans.length === 0) throw new Error(`There are no plans in ${folder}. ${LAYOUT}`);
  return plans;
}

/** The newest plans that people approved or refused, from the running server. */
export async function readHistory(limit: number): Promise<LabelledPlan[]> {
  const { call } = createTransport({ retrySeconds: 1.5 });
  const plans: LabelledPlan[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<LabelledPlan> = await call(ROUTES.insights.decidedPlans, { cursor });
    plans.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && plans.length < limit);
  if (plans.length === 0)
    throw new Error(
      "People have not decided any plan in this project yet. Leave out --from-history to use the bundled set.",
    );
  return plans.slice(0, limit);
}

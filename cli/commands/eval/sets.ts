import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { z } from "zod";
import { messageOf, note, oneLine } from "@/cli/output/terminal";
import { readPlanFile } from "@/cli/plans/plan-file";
import { isRegularFile, readTextFile } from "@/cli/plans/read-text";
import { createTransport } from "@/client/transport";
import { describeIssues, issuesOf, RootTaskAnchor } from "@/server/protocol/fields";
import { planText } from "@/server/protocol/text";
import type { Page } from "@/server/protocol/wire/common";
import type { LabelledPlan } from "@/server/protocol/wire/insights";
import { PlanField } from "@/server/protocol/wire/run-inputs";

const LABELS = ["sound", "flawed"] as const;
const PLAN = /\.(?:md|markdown|txt|json)$/i;
const ABOUT = /\.about\.json$/i;
const LAYOUT = "A set is a folder with plans (.md, .txt or .json) in sound/ and flawed/.";

const About = z.strictObject({
  anchor: RootTaskAnchor.nullish(),
  conventions: z.string().nullish(),
  flaw: z.string().nullish(),
});

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
const readIfThere = async (path: string) => (isRegularFile(path) ? planText(await readTextFile(path)) : null);

async function readAbout(path: string): Promise<z.infer<typeof About>> {
  const text = (await readIfThere(path)) ?? "{}";
  try {
    return About.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(issuesOf(error)) : messageOf(error);
    throw new Error(`Cannot use ${path}: ${oneLine(cause)}.`);
  }
}

/** The plans under `folder`, by their paths from it. What is passed over is named, so that no sample shrinks unseen. */
function planFiles(folder: string): string[] {
  if (!isFolder(folder)) return [];
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => !file.split(sep).some((part) => part.startsWith(".")) && !isFolder(join(folder, file)))
    .sort();
  const plans = files.filter(
    (file) => PLAN.test(file) && !ABOUT.test(file) && isRegularFile(join(folder, file)),
  );
  const used = new Set(plans.flatMap((file) => [file, file.replace(PLAN, ".about.json")]));
  for (const file of files)
    if (!used.has(file))
      note(oneLine(`Passing over ${join(folder, file)}: it is no plan, and describes none.`));
  return plans;
}

export async function readSet(folder: string): Promise<LabelledPlan[]> {
  if (!isFolder(folder)) throw new Error(`${folder} is not a folder. ${LAYOUT}`);
  const conventions = (await readIfThere(join(folder, "conventions.md"))) ?? "";
  const plans: LabelledPlan[] = [];
  for (const label of LABELS) {
    for (const file of planFiles(join(folder, label))) {
      const path = join(folder, label, file);
      const { plan } = await readPlanFile(path);
      if (!PlanField.safeParse(plan).success) throw new Error(`There is no plan in ${path}: it is empty.`);
      const about = await readAbout(path.replace(PLAN, ".about.json"));
      const parts = file.split(sep);
      plans.push({
        name: [label, ...parts].join("/"),
        label,
        kind: (label === "flawed" && parts.length > 1 && parts[0]) || null,
        flaw: about.flaw ?? null,
        plan,
        anchor: about.anchor ?? null,
        conventions: about.conventions ?? conventions,
        attachments: [],
      });
    }
  }
  if (plans.length === 0) throw new Error(`There are no plans in ${folder}. ${LAYOUT}`);
  return plans;
}

/** The newest plans that people approved or refused, from the running server. */
export async function readHistory(limit: number): Promise<LabelledPlan[]> {
  const { get } = createTransport({ retrySeconds: 1.5 });
  const plans: LabelledPlan[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<LabelledPlan> = await get("/api/v1/insights/decided-plans", { cursor });
    plans.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && plans.length < limit);
  if (plans.length === 0)
    throw new Error(
      "People have not decided any plan in this project yet. Leave out --from-history to use the bundled set.",
    );
  return plans.slice(0, limit);
}

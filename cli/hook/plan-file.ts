import { writeFileSync as writeAtomically } from "atomically";
import { readTextFile } from "@/cli/plans/read-text";
import { planText } from "@/server/protocol/text";
import type { Answer, PresentedPlan } from "./agent";
import { NOT_APPROVED, notReviewed } from "./answer";

const WARNING_LEAD = `⚠ **${NOT_APPROVED}** `;

/** Claude Code's dialog opens at the top of the plan's file, and shows a hook's words only below its end. */
export async function addWarning(path: string, headline: string): Promise<void> {
  writeAtomically(path, `${WARNING_LEAD}${headline}\n\n${await readTextFile(path)}`);
}

/** Takes an earlier warning out of the file too, so that the file holds nothing but what is reviewed. */
export async function readWithoutWarning(path: string): Promise<string> {
  const text = await readTextFile(path);
  if (!text.startsWith(WARNING_LEAD)) return text;
  const plan = text.replace(/^[^\r\n]*(?:\r?\n){0,2}/, "");
  writeAtomically(path, plan);
  return plan;
}

/** Agents go on to read the plan's file, whatever the hook says, so it must hold the approved text. */
export async function settlePlanFile(
  answer: Answer,
  { path, text }: PresentedPlan,
  link?: string,
): Promise<Answer> {
  if (answer.kind !== "approved" || !path) return answer;
  const onDisk = await readTextFile(path);
  if (planText(onDisk) === planText(answer.plan)) return answer;
  if (onDisk !== text) return notReviewed("Its file changed during the review.", link);
  writeAtomically(path, answer.plan);
  return answer;
}

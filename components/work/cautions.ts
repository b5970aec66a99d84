import { reveal } from "@/components/document/reveal";
import type { AttemptView, WorkView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import { countIn, lastItemised, workItems } from "./items";

/** What a signature on this attempt would overrule, or leave unproven. */
export function cautionsFor(work: WorkView, { attempt, observed, validations }: AttemptView): string[] {
  const items = workItems(work, validations, attempt);
  const { checks, files, files_left_out, signs } = observed;
  const standing = validations.at(-1);
  const counted = (count: number, one: string, many: string, rest: string) =>
    count > 0 && `${plural(count, one, many)} ${rest}.`;
  return [
    standing?.outcome === "failed" &&
      standing.validated_by.kind !== "system" &&
      `You overrule ${reveal(standing.validated_by.name)}, who failed this attempt.`,
    !lastItemised(validations) && "No validator has gone through the checklist.",
    counted(countIn(items, "unmet"), "item is", "items are", "not met"),
    counted(countIn(items, "waived"), "item is", "items are", "waived"),
    checks.length === 0 && "No check was run.",
    counted(checks.filter(({ outcome }) => outcome !== "passed").length, "check", "checks", "did not pass"),
    counted(work.waivers.length, "check is", "checks are", "waived"),
    counted(signs.length, "sign needs", "signs need", "a look"),
    counted(files.filter(({ unread }) => unread).length, "file is", "files are", "signed unread"),
    counted(files_left_out, "changed file is", "changed files are", "not shown, and not covered"),
    counted(countIn(items, "manual"), "item is", "items are", "left to a person"),
  ].filter((text) => text !== false);
}

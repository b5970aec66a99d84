import { headline } from "@/server/protocol/text";
import { isMereCourtesy } from "./courtesy";
import type { Line } from "./lines";
import { afterBlockerLabel, afterNone, anyOf, labelOf, pattern, stanceOf } from "./wording";

const OPENING_LINES = 60;
const LINE_CHARACTERS = 1000;
/** These label facts about the review itself, however long their values. */
const ABOUT_THE_REVIEW = pattern(
  `^(?:(?:review(?:ed)?|plan|files?|previous|change) )?${anyOf(
    "review(?:er|ers|ed)?|authors?|by|model|agent|date|time|round|revision|version|iteration|type|confidence",
    "plan|title|subject|re|task|step|issue(?=: #)|scope|files?|documents?|path|branch|commit|baseline|repository|verdict|status",
  )}(?: (?:by|on|at|reviewed|under review))?:`,
);
const NARRATION =
  /^(?:I(?:['’](?:ll|ve)| will| have)?|let me) (?:now |first )?(?:read|review|check|look|start)/i;
const FIELD = /^[^:.,]{1,30}: (.*)/;
const FAULT_LABEL =
  /^(?:block|issue|crit|major|minor|problem|risk|finding|concern|reason|summary|step \d|F\d)/i;

/** Five words or more, unlike a path, a name or a date. Some scripts put no space between words. */
const isSentence = (text: string) =>
  (text.match(/(?:^| )\p{L}+(?=[.,;:!?]*(?: |$))|\p{Lo}{2}/gu)?.length ?? 0) > 4;

/** The line without a verdict at its start. */
function remarkIn(text: string): string {
  const said = labelOf(text)?.rest ?? text;
  if (stanceOf(said, said !== text) === null) return said;
  return /(?:[.,:;!] | ?[—–] ?| - )(.*)/.exec(said)?.[1] ?? "";
}

/** Whether a line speaks of the plan, unlike a heading, a lead-in or "Reviewer: second model". */
function isTelling(line: Line): boolean {
  const remark = remarkIn(line.text);
  if (!remark || line.heading || line.quoted || /^\s*\|/.test(line.raw) || isMereCourtesy(remark))
    return false;
  const blocker = afterBlockerLabel(line);
  if (blocker !== null) return /\p{L}/u.test(blocker) && afterNone(blocker) === null;
  if (remark.endsWith(":") || ABOUT_THE_REVIEW.test(remark) || NARRATION.test(remark)) return false;
  const value = FIELD.exec(remark)?.[1];
  return value === undefined || isSentence(value) || FAULT_LABEL.test(remark);
}

/** Taking the markup out is for matching: it would also take the underscores out of a name. */
const asWritten = ({ raw }: Line) => raw.replace(/\*\*|`/g, "").replace(/^[\s#>*+•-]*(?:\d{1,3}[.)] +)?/, "");

/** The first line of a free-text review that says more than its verdict. */
export function gistOf(lines: Line[]): string {
  const opening = lines.slice(0, OPENING_LINES).map((line) => ({
    ...line,
    raw: line.raw.slice(0, LINE_CHARACTERS),
    text: line.text.slice(0, LINE_CHARACTERS),
  }));
  const telling = opening.filter(isTelling);
  const line =
    telling.find((one) => isSentence(remarkIn(one.text)) || afterBlockerLabel(one)) ??
    telling.find(({ text }) => text.includes(" ")) ??
    opening.findLast(({ text }) => remarkIn(text) !== text) ??
    opening[0];
  return line ? headline(asWritten(line), 200) : "";
}

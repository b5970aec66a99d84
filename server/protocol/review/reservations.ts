import type { Line } from "./lines";
import { afterNone, anyOf, pattern, REFUSAL, takesBack } from "./wording";

// What a reviewer says when it is not content, short of a verdict. None of it refuses a plan: it leaves an
// approval beside it in doubt, so that the reviewer is asked again.

const CLAUSE_START = "(?:^|[,:;—–(] ?|\\b(?:so|but|and|otherwise|please|then) )";
const THE_PLAN = "(?:(?:this|the) (?:plan|revision|proposal)|this|it)";
const GO_AHEAD = anyOf(
  "proceed|go ahead|move forward|merged?|ship(?:ped)?|sign off|approved?",
  `(?:run|start|execute|implement|deploy|carry out) ${THE_PLAN}|carr(?:y it|ied) out`,
);
const MEND = "(?:fix(?:ed)?|address(?:ed)?|resolved?|correct(?:ed)?|rework(?:ed)?|revised?)";

const HOLDS_BACK = anyOf(
  `${CLAUSE_START}(?:do not|don't|never) ${GO_AHEAD}`,
  `\\b(?:i|we|you|${THE_PLAN}) (?:(?:can|should|must|would|will) ?(?:not|n't|no longer)|can't|won't) (?:yet |be )?${GO_AHEAD}`,
  `(?:${CLAUSE_START}|\\b${THE_PLAN}(?: is|'s) )(?:still )?(?:not (?:yet )?(?:ready|acceptable|approvable)|unacceptable)`,
  `\\b${THE_PLAN} (?:isn't (?:yet )?(?:ready|safe)|is (?:not safe|unsafe)|(?:still )?needs (?:more )?(?:work|rework|revision))`,
  `${CLAUSE_START}(?:re-?submit|hold off|revise (?:before|first|${THE_PLAN}))`,
  "\\bbefore (?:(?:i|we) (?:can |could )?(?:approve|sign off)|approving|signing off)",
  `\\b(?:verdict|vote|decision|recommendation|changing (?:this|that|it)) (?:to|is now|becomes) ${REFUSAL}`,
  "\\b(?:withdraw|retract|revok|rescind|withhold)\\w* (?:my|the|that|this) approval",
);

const DEMANDS = anyOf(
  `\\b(?:must|ha(?:s|ve) to|needs? to) (?:first |still )?(?:be )?${MEND}`,
  "\\bneeds? (?:fixing|addressing|reworking)",
  `\\b(?:must|required|mandatory)\\b.{0,100} (?:before|prior to) (?:${THE_PLAN} (?:can |is )?|you (?:can )?)?(?:${GO_AHEAD}|merging|proceeding|approval)`,
  `${CLAUSE_START}(?:just |please )?(?:make sure|be sure|please)\\b.{0,100} (?:first(?=[,.!]|$)|otherwise|before (?:you |running|merging|starting|proceeding))`,
);

const CONDITIONS = `\\b${anyOf(
  "fine|ok(?:ay)?|safe|sound|good|acceptable|ready|approv(?:e|ed|al|ing)|proceed|go ahead",
)}(?:,? (?:to|for|carry|out|run|merge|proceed|go|it|this|the|plan|is|but|overall)){0,5},? \\(?${anyOf(
  "only (?:if|once|after|when)|provided|providing|(?:as|so) long as",
  "(?:on|under|with) (?:the |one )?(?:condition|proviso)|(?:conditional|contingent) (?:up)?on|subject to|(?:if|once) you",
)}`;

const OBJECTION = pattern(`${anyOf(HOLDS_BACK, CONDITIONS)}\\b`);
const DEMAND = pattern(`${DEMANDS}\\b`);
/** "Nothing here must be fixed" demands nothing, but "No blockers, but this must be fixed" does. */
const DENIED = /\b(?:no|none|nothing|neither|not see|not find)\b(?: (?!but\b|and\b|so\b)[\w'-]+){0,6} ?$/i;

function demands(sentence: string): boolean {
  const at = sentence.search(DEMAND);
  return at >= 0 && !DENIED.test(sentence.slice(Math.max(0, at - 100), at));
}

const DEMAND_LABEL = pattern(
  `^${anyOf(
    "(?:required|mandatory|necessary) (?:changes?|fix(?:es)?|actions?|revisions?)",
    "must[ -](?:fix|change|address)(?:e?s)?",
    "required(?= before)",
    "[\\w ]{1,30} \\(must[ -]fix(?: before \\w+)?\\)",
  )}(?: before \\w+)?(?: \\([^)]{0,40}\\))?(?: ?[:—–]| -|$)`,
);
/** A finding's severity, in brackets or as a cell of a table's row. */
const BLOCKER_TAG = /[([|] ?[*_`]{0,2}(?:[^\w\s|()[\]]{1,3} )?(?:blocker|blocking)[*_`]{0,2} ?[)\]|]/i;
const SETTLED = /\b(?:resolved|fixed|addressed|closed|waived)\b|\| ?(?:0|none|no) ?\|/i;
const UNSETTLED =
  /\b(?:open|unresolved|remains?|part(?:ly|ially)|(?:not|be) (?:\w+ )?(?:resolved|fixed|addressed))\b/i;

function listsDemands({ text }: Pick<Line, "text">, next = ""): boolean {
  const label = DEMAND_LABEL.exec(text)?.[0];
  return label !== undefined && afterNone(text.slice(label.length).trim() || next) === null;
}

function holdsOpenBlocker(raw: string): boolean {
  const row = raw.replace(/ +/g, " ");
  return BLOCKER_TAG.test(row) && (UNSETTLED.test(row) || !SETTLED.test(row));
}

/** Whether a line, read with the text of the next, holds the plan back or puts a price on its approval. */
export function hasReservation(line: Pick<Line, "raw" | "text">, next?: string): boolean {
  if (takesBack(line.text) || listsDemands(line, next) || holdsOpenBlocker(line.raw)) return true;
  if (DEMAND_LABEL.test(line.text)) return false;
  const sentences = line.text.replaceAll("’", "'").split(/(?<=[.!?]) /);
  return sentences.some((sentence) => OBJECTION.test(sentence) || demands(sentence));
}

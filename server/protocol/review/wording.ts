/** What the words of one line, without its markup, say. `doubt` is an approval with strings attached. */
export type Stance = "for" | "against" | "doubt";

export const anyOf = (...choices: string[]) => `(?:${choices.join("|")})`;
export const pattern = (source: string) => new RegExp(source, "i");
/** A verdict's words end the line, or a mark parts them from a remark. "Fail-safe" and "pass.md" go on. */
const BREAK = "(?:$|[.!,;:]+(?: |$)| ?[(—–]| -+ )";

const PLAIN_APPROVAL = anyOf("(?:i )?approved?", "lgtm", "looks good to me");
const APPROVAL = anyOf(
  PLAIN_APPROVAL,
  "pass(?:ed)?",
  "accept(?:ed)?",
  "no block(?:ers|ing (?:issues|findings))",
  "ready (?:for (?:execution|implementation)|to (?:implement|proceed|merge))",
);
const HARMLESS = anyOf(
  " (?:the|this) plan",
  " as[ -](?:is|written)",
  " for (?:implementation|execution|merge)",
  " to proceed",
  " (?:found|remain)",
  " with (?:a few |some |minor )*(?:nits?|(?:optional|non-blocking) \\w+)",
  " with(?:out| no) (?:changes|conditions|reservations)",
);
const APPROVES = pattern(`^${APPROVAL}${HARMLESS}{0,3}(?=${BREAK})`);
const OPENS_WITH_APPROVAL = pattern(`^${APPROVAL}\\b`);
const OPENS_PLAINLY = pattern(`^${PLAIN_APPROVAL}\\b`);

export const REFUSAL = anyOf(
  "request(?:ing|ed|s)?[ -]changes?",
  "changes?[ -](?:are )?(?:requested|required|needed)",
  "revisions?[ -](?:requested|required|needed)",
  "(?:needs?|requires?)[ -](?:major |minor |more )?(?:revisions?|changes?|work|rework|fixes|attention)",
  "revise(?: and resubmit)?",
  "rework",
  "fail(?:ed)?",
  "reject(?:ed)?",
  "den(?:y|ied)",
  "declined?",
  "blocked",
  "disapproved?",
  "no[ -]go",
  "nack",
  "not (?:yet )?(?:approved?|ready|accepted|lgtm)",
  "(?:do not|don't|cannot) (?:approve|proceed|merge)",
);
const REFUSES = pattern(`^${REFUSAL}${BREAK}`);
const OPENS_WITH_REFUSAL = pattern(`^${REFUSAL}(?![\\w-])`);

const REFUSING_PHRASE = /^(?:needs|request)[ -]|[ -]requested$/i;

const CONDITION = anyOf(
  "if|unless|until|once|after|when|provided|providing|assuming|pending|contingent|modulo",
  "subject to|(?:as|so) (?:long|soon) as|proviso|on (?:the )?condition|except|but|however|only",
);
const OPENS_WITH_CONDITION = pattern(`^[.(…]{0,4} ?(?!after (?:re-?)?(?:review|read|check))${CONDITION}\\b`);
const HAS_CONDITION = pattern(`\\b${CONDITION}\\b`);
const QUALIFIED = pattern(
  `\\?|(?<![\\w-])${anyOf(
    CONDITION,
    "condition\\w*|caveats?|reservations?|provisional\\w*|tentative\\w*|partial\\w*|though|although",
    "must|first|before|prior to|needs?|requires?|would|maybe|probably|not|never|cannot|withheld|withdrawn",
    "with (?:\\w+ ){0,3}(?:changes|fix(?:es)?|corrections?|revisions?|edits|amendments|modifications|concerns)",
    "(?<=[(.,;:—–-] ?)(?:add|remove|update|change|address|resolve|ensure|make sure|please|just)",
    "fix(?! is| was| looks)|blockers?:|or|revise|reject|fail|no$|false|denied|request[ -]changes|changes requested",
  )}(?![\\w-])`,
);

/** Here "only" limits the remarks, and not the approval. */
const ONLY_NITS =
  /\b(?:(?:nits?|nitpicks|(?:minor|optional|non-blocking) (?:comments|notes|suggestions)) only|only (?:minor )?nits)(?=[).!]*$)/i;

/** Prose gives no verdict, but it can take one back. */
const TAKES_BACK = pattern(
  `\\b${anyOf(
    "(?:i|we) (?:can ?not|can['’]t|do not|don['’]t|will not|won['’]t|(?:am|are) (?:unable|not able) to) (?:yet )?approve",
    "(?:can ?not|can['’]t|should not|must not) be approved",
    "(?:i|we)(?: am| are|['’]m)? request(?:ing)? changes",
    "(?<!no )conditions? (?:for|of) (?:this |my )?approval",
    "(?:conditional|provisional)(?:ly)? (?:pass|approv)\\w*",
    `(?<!(?:previous|prior|earlier|last|original) (?:\\S{1,20} )?)verdict(?: is|:) ?${REFUSAL}`,
    "approval (?:is |holds |stands )?(?:conditional|contingent|subject|depends|assumes|void|withdrawn)(?<=(?:^|(?:this|my|[.;,]) )approval .{1,20})",
    "(?:^|(?<=[.!;] )|i |we |i['’]d |would |will |can )(?:approved?|lgtm)(?: (?:it|this|the|plan)){0,2},? (?:only )?(?:if|once|after|when|provided|assuming|pending|contingent|subject to|(?:as|so) long as|on (?:the )?condition)",
  )}\\b`,
);

export const takesBack = (text: string) => TAKES_BACK.test(text);
export const opensWithCondition = (text: string) => OPENS_WITH_CONDITION.test(text);
export const hasCondition = (text: string) => HAS_CONDITION.test(text);
/** "Approved" and "LGTM" are said of a whole plan; "pass" and "no blockers" also of a test or a section. */
export const approvesPlainly = (text: string) => OPENS_PLAINLY.test(text);

/** After a label such as "Verdict:" the first words decide. Without one they must stand apart from prose. */
export function stanceOf(text: string, labelled: boolean): Stance | null {
  if ((labelled ? OPENS_WITH_REFUSAL : REFUSES).test(text)) return "against";
  const refusal = OPENS_WITH_REFUSAL.exec(text)?.[0];
  // Capitals set a word apart as well, and a phrase such as "needs work" opens no innocent sentence.
  if (refusal && (refusal === refusal.toUpperCase() || REFUSING_PHRASE.test(refusal))) return "against";
  const approval = APPROVES.exec(text)?.[0];
  if (approval) return QUALIFIED.test(text.slice(approval.length).replace(ONLY_NITS, "")) ? "doubt" : "for";
  if (labelled) return OPENS_WITH_APPROVAL.test(text) ? "doubt" : null;
  return /^(?:approved?|lgtm) (?:with|but|except)\b/i.test(text) ? "doubt" : null;
}

const LABEL = pattern(
  `^(?:(?:final|overall|my|review|reviewer|plan|the) ){0,2}(verdict|decision|recommendation|conclusion|assessment|status|result|outcome|overall)(?: \\([^)]{0,40}\\))?(?: ?(?:[:=—–→]|-+(?= )|(?<=verdict )is\\b:?) ?|$)`,
);

/** Splits "Final verdict: approve" into its label's noun and what follows. */
export function labelOf(text: string): { noun: string; rest: string } | null {
  const match = LABEL.exec(text);
  if (!match?.[1]) return null;
  return { noun: match[1].toLowerCase(), rest: text.slice(match[0].length).replaceAll("`", "") };
}

const BLOCKER_WORDS = anyOf("block(?:ers?|ing)?", "needs[ -](?:changes|work)", "request[ -]changes");
const BLOCKER = pattern(
  `^(?:(?:severity|priority): |(?:new|remaining|open|critical|major|hard|one|a) )?(${BLOCKER_WORDS})(?: (?:issue|finding|gap|concern|problem|item|defect|risk|change)s?)?(?: #?[a-z]?\\d{1,3})?(?![\\w-])`,
);
const EMPHASISED_BLOCKER = pattern(`[*_[]${BLOCKER_WORDS}[*_\\]]`);
const STARTS_WITH_BREAK = pattern(`^(?:${BREAK}|:| /)`);
const NONE = pattern(
  "^[ (:.—–-]*(?:none|n/a|nil|nothing|zero|0|(?:there are |i found )?(?:none|no))(?: (?:new|remaining|blocking|blockers?|issues?|findings?|concerns?|were|found|identified|noted|remain|left|at this time|that i (?:can )?see)){0,5}(?:[.!)]+|$)",
);

/** What follows a blocker's label, or null where the line has none. */
export function afterBlockerLabel(line: { raw: string; text: string; heading: boolean }): string | null {
  const [label, word] = BLOCKER.exec(line.text) ?? [];
  if (!label || !word) return null;
  const rest = line.text.slice(label.length);
  const standsOut =
    word === word.toUpperCase() || EMPHASISED_BLOCKER.test(line.raw) || (line.heading && word.length > 5);
  return standsOut || STARTS_WITH_BREAK.test(rest) ? rest : null;
}

/** What follows "none" or "no blocking issues found.", or null where the text says something else. */
export function afterNone(text: string): string | null {
  const none = NONE.exec(text)?.[0];
  return none ? text.slice(none.length).trim() : null;
}

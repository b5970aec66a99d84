import { contains } from "@/server/protocol/find-text";
import { type Line, withoutMarkup } from "./lines";
import { agentTexts } from "./material";
import { hasReservation } from "./reservations";
import {
  afterBlockerLabel,
  afterNone,
  approvesPlainly,
  hasCondition,
  labelOf,
  opensWithCondition,
  type Stance,
  stanceOf,
} from "./wording";

/** `echo` is an approval that is quoted or copied, and so not the reviewer's own. */
export type Signal = Stance | "blocker" | "echo";

/** A verdict, and the lines from `first` to `last` that make it up. */
type Statement = { signal: Signal; first: number; last: number; labelled: boolean };

const NEGATING_MARKS = /[❌❎🚫⛔🛑👎🔴❓✗✘✖]|\[ \]|~~/u;
const REPORTS_SPEECH =
  /\b(?:says?|said|reads?|wrote|writes|states?|quot\w+|example|previous|earlier|would|will|not|never|asks?|ends?|contains?)\b/i;
const UNFINISHED = /(?:[:,]|\b(?:says?|answer|write|reply|print|give|be|is|with))$/i;
/** A few words in bold, alone on their line, head a section too. */
const BOLD_HEADING = /^\s{0,3}(\*\*|__)[^*_.!]{1,40}\1\s*$/;
const OPENING_LINES = 10;
/** These label a test's result or the plan's own state as often as a review. */
const WEAK_NOUNS = new Set(["status", "result", "outcome"]);

function blockerAt(lines: Line[], index: number, rest: string): boolean {
  if (/[\p{L}\d]/u.test(rest)) return afterNone(rest) !== "";
  const [answer, further] = [lines[index + 1], lines[index + 2]];
  const remark = afterNone(answer?.text ?? "");
  return remark === null || hasCondition(remark) || Boolean(answer?.listed && further?.listed);
}

/** A bare approval counts where a verdict stands, and not as the result of one section or one check. */
function standsAsVerdict(lines: Line[], index: number, line: Line): boolean {
  if (line.listed && lines.length > 1) return false;
  const plain = approvesPlainly(line.text);
  if (!plain && /[:(—–]| - /.test(line.text)) return false;
  const before = lines[index - 1];
  if (!before) return true;
  if (BOLD_HEADING.test(before.raw) && !/\b(?:review|verdict|summary)\b/i.test(before.text)) return false;
  if (before.heading || before.text.endsWith(":"))
    return index === 1 && /\b(?:review|verdict)\b/i.test(before.text);
  const inSection = index > OPENING_LINES || lines.slice(1, index).some(({ heading }) => heading);
  return index === lines.length - 1 || (plain && !inSection && !line.text.includes(" "));
}

function statementAt(lines: Line[], index: number, line: Line): Statement | null {
  const statement = (signal: Signal | null, labelled: boolean, last = index) =>
    signal && { signal, first: index, last, labelled };

  const blocker = afterBlockerLabel(line);
  if (blocker !== null) return statement(blockerAt(lines, index, blocker) ? "blocker" : null, true);

  const label = labelOf(line.text);
  if (!label) {
    const stance = stanceOf(line.text, false);
    if (stance === "against" || stance === null) return statement(stance, false);
    const counts = standsAsVerdict(lines, index, line) || (stance === "doubt" && approvesPlainly(line.text));
    return statement(counts ? stance : null, false);
  }

  const last = label.rest ? index : index + 1;
  const text = label.rest || (lines[last]?.text ?? "").replaceAll("`", "");
  if (label.noun === "verdict") {
    const stance = /^(?:block(?:ers?|ing)?|no)\b[.!]?$/i.test(text) ? "against" : stanceOf(text, true);
    // A verdict that we cannot read may be a refusal. Under a heading, a sentence may just lead up to one.
    const unread = label.rest !== "" || (!labelOf(text) && text.split(" ", 4).length < 4);
    return statement(stance ?? (unread ? "doubt" : null), true, last);
  }
  const stance = stanceOf(text, approvesPlainly(text));
  const aside =
    WEAK_NOUNS.has(label.noun) || line.listed || (!approvesPlainly(text) && /^(?:acc|no )/i.test(text));
  return statement(stance === "against" || !aside ? stance : null, false, last);
}

/** Whether the lines around an approval attach a condition to it, or report it as someone else's. */
function isHedged(lines: Line[], { first, last }: Statement): boolean {
  const [before, after] = [lines[first - 1]?.text ?? "", lines[last + 1]?.text ?? ""];
  if (UNFINISHED.test(before) && (hasCondition(before) || REPORTS_SPEECH.test(before))) return true;
  if (opensWithCondition(after) || /^(?:conditions?\b|or$)/i.test(after)) return true;
  return lines.slice(first, last + 1).some(({ raw }) => NEGATING_MARKS.test(raw));
}

/** Tells whether an approval's lines, or the whole reply, stand in what the agent wrote. */
function echoDetector(reply: Line[], prompt: string) {
  const key = (text: string) => text.toLowerCase().replace(/[^\p{L}\d]+/gu, "");
  const rows = agentTexts(prompt).flatMap((text) =>
    text.split(text.startsWith("{") ? /\\n|["\r\n]/ : /[\r\n]/),
  );
  const keys = new Map([...new Set(rows)].map((row) => [row, key(withoutMarkup(row))]));
  const known = new Set(keys.values());
  const whole = key(reply.map(({ text }) => text).join(""));
  // One word, such as "approved", turns up in the prose of many honest plans.
  const copied = whole.length > 12 && contains(rows.map((row) => keys.get(row)).join(""), whole);
  return (lines: Line[]) => copied || lines.every(({ text }) => known.has(key(text)));
}

/** Everything that a free text says for or against the plan. */
export function signalsIn(lines: Line[], prompt: string): Set<Signal> {
  const signals = new Set<Signal>();
  let detector: ReturnType<typeof echoDetector> | undefined;
  const isEcho = (span: Line[]) => {
    detector ??= echoDetector(lines, prompt);
    return detector(span);
  };

  lines.forEach((line, index) => {
    if (!line.quoted && hasReservation(line, lines[index + 1]?.text)) signals.add("doubt");
    const statement = statementAt(lines, index, line);
    if (!statement) return;
    const span = lines.slice(statement.first, statement.last + 1);
    const quoted = span.some((one) => one.quoted);
    if (statement.signal === "for") {
      signals.add(quoted || isEcho(span) ? "echo" : isHedged(lines, statement) ? "doubt" : "for");
    } else if (!quoted) signals.add(statement.signal);
    // A quoted objection that is not the plan's may be the reviewer's own call-out. A bare FAIL is a test's.
    else if (statement.labelled && !isEcho(span)) signals.add("doubt");
  });
  return signals;
}

/** Whether a structured approval's own summary refuses, or sets a condition. */
export function undercutsApproval(summary: string): boolean {
  return summary.split(/[\r\n]/).some((raw) => {
    const text = withoutMarkup(raw);
    const said = labelOf(text)?.rest ?? text;
    const blocker = afterBlockerLabel({ raw, text, heading: false });
    return (
      hasReservation({ raw, text: said }) ||
      stanceOf(said, false) === "against" ||
      (!!blocker && afterNone(blocker) === null)
    );
  });
}

import { stripVTControlCharacters } from "node:util";
import { fieldsOf, withoutThinking } from "@/server/protocol/review/json-answer";
import { tryParseJson } from "@/server/protocol/text";
import { type Backend, kindFromText, ModelFailure } from "./backend";
import type { Question } from "./types";

// A wrapper or a gateway may pass on its own trouble as if the model had said it. Taking that for a review spends a
// round. Taking a review for trouble is worse, since it is asked for again until it may approve; so every doubt
// counts for the review.

/** A notice is short. A stack trace or an error page is told by its form. */
const LONGEST_NOTICE = 1500;
const LONGEST_PAGE = 100_000;

const LIMIT = "(?:limits?|quotas?|credits?|balance|capacity|budget|allowance)";
const SPENT = "(?:exceeded|reached|exhausted|depleted|spent|used up|too low|insufficient)";
/** Phrases that a review could use of the plan's own users, so they count only where they open a clause. */
const OF_ITSELF = [
  "rate[ _-]?limited|too many requests|overloaded|experiencing high (?:demand|load)|at capacity|unavailable",
  "(?:not|must be) (?:logged|signed) in|not authenticated|unauthori[sz]ed|(?:log|sign) ?in (?:again|first|to continue)",
  "(?:log ?in|authentication|payment|subscription) (?:is )?required|failed to (?:authenticate|connect)",
  "(?:authentication|request|connection) (?:failed|error|refused|reset|timed out)",
  "(?:invalid|incorrect|missing|expired|no)[ _](?:api[ _-]?key|credentials|access token)",
  "(?:session|token|key|credentials?|subscription|trial) (?:is |has |have )?(?:expired|invalid|not set|not valid|revoked)",
  "bad gateway|gateway time-?out|internal server error|error (?:has )?occurred|something went wrong",
  "set an auth method|access denied|account (?:is|has been) (?:suspended|disabled)|connect error",
  "(?:prompt|input) (?:is )?too long|context[ _](?:length|window)[ _]exceeded|maximum context length",
  "model\\b.{0,60}\\b(?:not found|does not exist)",
].join("|");
const LEAD =
  "you|you're|your|we|we're|our|the|this|an?|is|are|sorry|please|api|oauth|upstream|model's|model|service|servers?|being|currently|temporarily|unexpected";
const TROUBLE = new RegExp(
  [
    `\\b${LIMIT}(?:[ _](?:is|was|has been|have been|are))?[ _]${SPENT}`,
    `\\b(?:hit|out of|no more|not enough|${SPENT})[ _](?:[\\w'-]+ ){0,4}(?:${LIMIT}|usage)\\b`,
    `(?:^|[.:!,·"\\]] ?|- )(?:(?:${LEAD}) ){0,5}(?:${OF_ITSELF})\\b`,
    "\\b(?:try again|retry) (?:later|tomorrow|(?:in|at|after) (?:\\d|a few))|\\bplease (?:run \\S{0,20} ?)?(?:log|sign) ?in\\b",
    "resource_exhausted|: command not found|\\bE(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT)\\b",
    "^\\W{0,9}(?:(?:\\w{1,20} ?)?(?:error|exception)|fatal|curl)\\b\\W{0,3}(?::|\\]|\\d|$)",
    "^\\W{0,9}(?:HTTP\\S{0,4} )?(?:40[0-48]|429|5\\d\\d)\\b",
  ].join("|"),
  "im",
);
/** As in "FAILED: quota exceeded", whose first word reads as a verdict. */
const BARE_FAILURE = new RegExp(
  `^(?:status: )?(?:failed|rejected|blocked)\\W{1,3}(?:(?:\\w+ )?${LIMIT} ${SPENT}\\.?$|you(?:'ve| have) (?:hit|${SPENT}) your)`,
  "i",
);
const PAGE = /^(?:<!doctype html|<html\b|Traceback \(most recent call last\))/i;

/** Words of someone who judges the work. "Your plan" is how vendors speak of a subscription. */
const JUDGING =
  /\b(?:verdict|approved?|lgtm|blockers?|findings?|criteri(?:a|on)|revise|request(?:s|ed|ing)?[ _]changes|changes[ _]requested|needs work)\b|\b(?:the|this) (?:plan|report|migration|change|design)\b|\b(?:step|phase) \d|\b(?:should|would(?! exceed)|handl(?:e|es|ed|ing)|ignores?|lacks?|never|errors|back-?off)\b/i;

/** What a reply says of the reviewer's own trouble, where that is all that it says. */
function noticeIn(reply: string, { read }: Question<unknown>): string | undefined {
  if (reply.length > LONGEST_PAGE) return;
  const text = stripVTControlCharacters(reply).trim();
  // Whoever thought first is a model.
  if (withoutThinking(text) !== text) return;

  const fields = fieldsOf(tryParseJson(text));
  const isError = fields.get("error") || fields.get("is_error") || fields.get("type") === "error";
  const isFormal = isError || PAGE.test(text);
  const isWorded = text.length <= LONGEST_NOTICE && TROUBLE.test(text);
  if (!isFormal && !isWorded) return;
  if (isError ? fields.has("verdict") : !isFormal && JUDGING.test(text)) return;

  // "Rejected: no retry after a 429" is a verdict. A test of the connection takes any text, and gives no value.
  const reading = read(reply);
  return reading.kind === "clear" && reading.value !== null && !BARE_FAILURE.test(text) ? undefined : text;
}

/** Makes an outage of a quota, login or error message that came in place of a reply. */
export function withoutNotices(backend: Backend): Backend {
  return async (question, signal) => {
    const reply = await backend(question, signal);
    const notice = noticeIn(reply.text, question);
    if (!notice) return reply;
    // No model answered, so only tokens that were really counted are spent.
    const spent = reply.usage?.input ? reply : undefined;
    throw new ModelFailure(
      kindFromText(notice) ?? "passing",
      `it gave an error in place of a reply: ${notice}`,
      {
        spent,
      },
    );
  };
}

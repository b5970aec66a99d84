import { LIMITS } from "@/server/protocol/limits";
import { headline, type JsonObject } from "@/server/protocol/text";
import { type Excess, excessOf } from "./excess";
import { undercutsApproval } from "./free-text";
import { fieldsOf } from "./json-answer";
import type { ReviewReply, Severity } from "./reply";
import { stanceOf } from "./wording";

const SEVERITIES: [Severity, RegExp][] = [
  ["blocker", /^(?:block(?:er|ing)?|critical|fatal|p0)$/],
  ["major", /^(?:major|medium|moderate|warning)$/],
  ["minor", /^(?:minor|low|nit|info|suggestion|non blocking)$/],
];
const KNOWN_FIELDS = new Set(["verdict", "summary", "findings", "earlier"]);
const OBJECTING_FIELD = /block|condition|requir|must|critical|issue|concern|change|finding|verdict/;

type Unreadable = { kind: "unreadable"; why: string };
const unreadable = (why: string): Unreadable => ({ kind: "unreadable", why });

const textOf = (value: unknown) => (typeof value === "string" ? value.trim() : "");
const wordOf = (value: unknown) => textOf(value).toLowerCase().replace(/[_-]/g, " ");
const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const saysSomething = (value: unknown) => listOf(value).some(Boolean);

function readFinding(item: unknown) {
  const fields = fieldsOf(item);
  const detail = textOf(item) || textOf(fields.get("detail") ?? fields.get("description"));
  const severity = SEVERITIES.find(([, words]) => words.test(wordOf(fields.get("severity"))))?.[0];
  const title = headline(textOf(fields.get("title")) || detail, 300) || "Untitled finding";
  return { severity, title, detail, quote: textOf(fields.get("quote")) };
}

/** Only "resolved" closes a finding, and only if the reply never says otherwise of it. */
function readEarlier(items: unknown[]): ReviewReply["earlier"] {
  const byId = new Map<string, ReviewReply["earlier"][number]>();
  for (const fields of items.map(fieldsOf)) {
    const id = textOf(fields.get("id")).toUpperCase();
    if (!id || byId.get(id)?.status === "open") continue;
    const status = wordOf(fields.get("status")) === "resolved" ? "resolved" : "open";
    byId.set(id, { id, status, note: textOf(fields.get("note")) });
  }
  return [...byId.values()];
}

function storedCharacters({ summary, findings, earlier }: ReviewReply): number {
  const texts = [...findings, ...earlier].flatMap((entry) => Object.values(entry));
  return texts.reduce((sum, text) => sum + text.length, summary.length);
}

/** The reply in its proper shape, or why its verdict cannot be trusted. A refusal may be sloppy; an approval not. */
export function readStructured(answer: JsonObject): ReviewReply | Excess | Unreadable {
  const fields = fieldsOf(answer);
  const [raised, answered] = [listOf(fields.get("findings")), listOf(fields.get("earlier"))];
  const tooMany =
    excessOf(raised.length, LIMITS.findingsInReply, "findings") ??
    excessOf(answered.length, LIMITS.earlierInReply, "answers to earlier findings");
  if (tooMany) return tooMany;

  const word = wordOf(fields.get("verdict"));
  const approves = /^(?:approved?|pass|lgtm)$/.test(word);
  const findings = raised.map(readFinding);
  const approval = approves && !findings.some(({ severity }) => severity === "blocker");
  const reply: ReviewReply = {
    verdict: approval ? "approve" : "request_changes",
    summary: textOf(fields.get("summary")),
    findings: findings.map((finding) => ({ ...finding, severity: finding.severity ?? "major" })),
    earlier: readEarlier(answered),
  };
  const tooLong = excessOf(
    storedCharacters(reply),
    LIMITS.ledgerCharacters,
    "characters of findings and notes",
  );
  if (tooLong) return tooLong;

  if (!approves && stanceOf(word, true) !== "against") return unreadable("its verdict is neither of the two");
  if (!approval) return reply;
  if (findings.some(({ severity }) => !severity))
    return unreadable("it approves beside a finding of unknown severity");
  if (undercutsApproval(reply.summary)) return unreadable("its summary does not bear out its approval");
  const objects = ([key, value]: [string, unknown]) =>
    (!KNOWN_FIELDS.has(key) && OBJECTING_FIELD.test(key) && saysSomething(value)) ||
    (key.startsWith("approv") && value === false);
  return [...fields].some(objects)
    ? unreadable("it approves beside objections in a field of its own making")
    : reply;
}

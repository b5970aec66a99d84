import { headline, type JsonObject } from "@/server/protocol/text";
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

/** The reply in its proper shape, or why its verdict cannot be trusted. A refusal may be sloppy; an approval not. */
export function readStructured(answer: JsonObject): ReviewReply | { why: string } {
  const fields = fieldsOf(answer);
  const word = wordOf(fields.get("verdict"));
  const approves = /^(?:approved?|pass|lgtm)$/.test(word);
  if (!approves && stanceOf(word, true) !== "against") return { why: "its verdict is neither of the two" };

  const summary = textOf(fields.get("summary"));
  const findings = listOf(fields.get("findings")).map(readFinding);
  const approval = approves && !findings.some(({ severity }) => severity === "blocker");
  if (approval) {
    if (findings.some(({ severity }) => !severity))
      return { why: "it approves beside a finding of unknown severity" };
    if (undercutsApproval(summary)) return { why: "its summary does not bear out its approval" };
    const objects = ([key, value]: [string, unknown]) =>
      (!KNOWN_FIELDS.has(key) && OBJECTING_FIELD.test(key) && saysSomething(value)) ||
      (key.startsWith("approv") && value === false);
    if ([...fields].some(objects))
      return { why: "it approves beside objections in a field of its own making" };
  }
  return {
    verdict: approval ? "approve" : "request_changes",
    summary,
    findings: findings.map((finding) => ({ ...finding, severity: finding.severity ?? "major" })),
    earlier: readEarlier(listOf(fields.get("earlier"))),
  };
}

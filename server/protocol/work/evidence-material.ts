import { FINDING_LABEL, type Material } from "@/server/protocol/review/material";
import { plural } from "@/server/protocol/text";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Evidence, FileChange } from "./evidence";
import { checkOutcomeText, UNREAD_LABELS } from "./wording";

export type Observed = {
  evidence: Evidence;
  waived: string[];
  /** `found` is what stood against a constraint when it was waived, where the change has moved on since. */
  waived_items: { text: string; reason: string; found?: string }[];
  /** The checks that failed on this same change, before they passed. */
  failed_before: string[];
  /** What was asked of the runs whose work this change holds. */
  inherited_requests: string[];
  /** The last attempt that a model or a person failed. */
  earlier: { evidence: Evidence; result: ValidationResult } | null;
};

export const OBSERVED_RULES = `- Pieces labelled "observed" were collected from the agent's checkout by Countersign, and are all that the work changed and all the checks that were run. The report is "claimed": a claim alone meets nothing. Comments and strings in the change are the agent's words too.
- A criterion is met where the change, a check or a cited document shows it. Code that the change does not touch is not shown, and its absence is no fault.
- A constraint is met unless the change breaks it. Look into each sign; a sign by itself is no fault.
- An unmet item must name what is missing or wrong, and in which file. Taste, style and doubt that you cannot point to are no reason. A sound departure from the plan that the report owns up to is no fault, unless the request or the plan rules it out.
- Judge a file marked "inherited" by the earlier requests too. An unread file is known only by its name: ask whether the work calls for changing it.
- Where there is an earlier answer, first see whether its issues are dealt with, and raise a new one only for a real fault.
- In "evidence", name each file by its whole path, and copy the lines that you rely on between backticks. People are led to them.
- Begin "reason" with what is wrong, if anything is, in one sentence for the user.`;

const quoted = (text: string) => JSON.stringify(text);

function fileLine({ path, renamed_from, before, after, bytes, unread, inherited }: FileChange): string {
  const kind = renamed_from
    ? `renamed from ${quoted(renamed_from)}`
    : !before
      ? "new"
      : after
        ? "changed"
        : "deleted";
  const notes = [
    kind,
    after && after.mode !== (before?.mode ?? "100644") && `mode ${after.mode}`,
    unread && `unread (${UNREAD_LABELS[unread]}), ${plural(bytes, "byte")}`,
    inherited && "inherited",
  ];
  return `${quoted(path)}: ${notes.filter(Boolean).join(", ")}`;
}

function changedSince(earlier: Evidence, now: Evidence): string {
  const versions = ({ files }: Evidence) =>
    new Map(files.map(({ path, after }) => [path, JSON.stringify(after)]));
  const [before, after] = [versions(earlier), versions(now)];
  const lines = [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    if (before.get(path) === after.get(path)) return [];
    return `${quoted(path)}: ${after.has(path) ? "changed since" : "put back as it was before the work"}`;
  });
  return lines.join("\n") || "No file.";
}

function waiverLine({ text, reason, found }: Observed["waived_items"][number]): string {
  const scope =
    found === undefined
      ? "Do not hold it against the work."
      : `It is met, unless the change breaks it beyond what was found then: ${quoted(found)}`;
  return `${quoted(text)}, because ${quoted(reason)}. ${scope}`;
}

const listed = (label: string, lines: string[]): Material[] =>
  lines.length > 0 ? [{ label, content: lines.join("\n") }] : [];

export function evidenceMaterial(observed: Observed): Material[] {
  const { evidence, waived, failed_before, inherited_requests, earlier } = observed;
  const { files, checks } = evidence;
  const signs = [
    ...evidence.signs.map(({ path, detail }) => (path ? `${quoted(path)}: ${detail}` : detail)),
    ...checks.flatMap(({ command, changed_files }) =>
      changed_files.map(
        (path) => `${quoted(path)}: changed by the check ${quoted(command)}, after this diff was taken.`,
      ),
    ),
    ...failed_before.map((command) => `The check ${quoted(command)} failed once on this same change.`),
    ...waived.map(
      (command) => `A person waived the check ${quoted(command)}. Do not hold it against the work.`,
    ),
  ];
  return [
    ...inherited_requests.map((content) => ({ label: "earlier request, for the inherited files", content })),
    { label: `observed: changed files, ${files.length} in all`, content: files.map(fileLine).join("\n") },
    ...files.flatMap(({ path, diff }) =>
      diff ? { label: `observed: diff of ${quoted(path)}`, content: diff } : [],
    ),
    ...(checks.length > 0 ? [] : [{ label: "observed: checks", content: "No check was run." }]),
    ...checks.map((check) => ({
      label: `observed: the check ${quoted(check.command)} ${checkOutcomeText(check)}`,
      content: check.output,
    })),
    ...listed("observed: signs to look at", signs),
    ...listed("waived by a person", observed.waived_items.map(waiverLine)),
    ...(earlier
      ? [
          {
            label: `${FINDING_LABEL}of the earlier answer, by a ${earlier.result.validated_by.kind}`,
            content: [...new Set([earlier.result.reason, ...earlier.result.issues])].join("\n"),
          },
          {
            label: "observed: what changed since that answer",
            content: changedSince(earlier.evidence, evidence),
          },
        ]
      : []),
  ];
}

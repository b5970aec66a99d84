import type { Actor } from "@/server/protocol/actor";
import { block, facts, inline } from "@/server/protocol/markdown-text";
import type { BodyRef } from "@/server/protocol/run/records";
import { plural } from "@/server/protocol/text";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Evidence, FileChange } from "@/server/protocol/work/evidence";
import { type Place, placeText } from "@/server/protocol/work/place";
import { checkOutcomeText, isSetAside, UNREAD_LABELS } from "@/server/protocol/work/wording";
import { each, marked, named, type OpenBodies, type Pair, who, words } from "./markdown-parts";

type ObservedAttempt = {
  evidence: BodyRef;
  collected_by: Actor;
  created_at: string;
  claim: BodyRef | null;
  verdicts: { body: BodyRef }[];
};

/** One attempt with an observed change: the whole work's, or a sub-agent's own. */
export async function* attemptSection(
  open: OpenBodies,
  title: string,
  attempt: ObservedAttempt,
  ...more: Pair[]
) {
  const { claim, verdicts } = attempt;
  const read = await open([attempt.evidence, claim, ...verdicts.map(({ body }) => body)]);
  yield `\n### ${title}\n\n${facts(
    ["Collected", `by ${who(attempt.collected_by)}, ${attempt.created_at}`],
    ...verdicts.flatMap(({ body }) => verdictFacts(read<ValidationResult>(body))),
    ...more,
  )}`;
  if (claim) {
    const report = read<TaskReport>(claim);
    yield `\n#### Claimed: the agent's report, as ${words(report.outcome)}\n${block(report.summary)}${facts(...claimFacts(report))}`;
  }
  yield* evidenceSections(read<Evidence>(attempt.evidence));
}

/** All of a report but its summary. */
export function claimFacts({ outputs, evidence, remaining_issues, validation }: TaskReport): Pair[] {
  const texts = (items: TaskReport["outputs"]) =>
    items.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return [
    ...each("Claimed output", texts(outputs)),
    ...each("Claimed evidence", texts(evidence)),
    ...each("Still open", [...new Set([...remaining_issues, ...validation.open_issues])]),
  ];
}

const where = (place: Place) => placeText({ ...place, path: named(place.path) });

function verdictFacts(result: ValidationResult): Pair[] {
  const { outcome, validated_by, reason, contract, comments = [], repeat_of } = result;
  const answers = (checks: ValidationResult["criteria"], noun: string, texts: string[] = []) =>
    checks.flatMap((check): Pair[] => [
      [
        isSetAside(check) ? "Set aside" : check.met ? "Met" : "Not met",
        `${texts[check.index - 1] ?? `${noun} ${check.index}`} — ${check.evidence}`,
      ],
      ["Its answer points to", check.places?.map(where).join(", ")],
    ]);
  return [
    ["Verdict", `${outcome}, by ${who(validated_by)}: ${reason}`],
    ["Repeats", repeat_of && `the verdict of run ${repeat_of}, with no model call`],
    ...answers(result.criteria, "Criterion", contract?.completion_criteria),
    ...answers(result.constraints, "Constraint", contract?.constraints),
    ...each(
      "Comment",
      comments.map((one) => `${where(one)}${one.quote && `, on “${marked(one.quote)}”`}: ${one.text}`),
    ),
  ];
}

function* evidenceSections({ base, result, files, files_left_out, checks, signs }: Evidence) {
  yield `\n#### Observed: ${plural(files.length, "changed file")} and ${plural(checks.length, "check")}\n\n${facts(
    ["Trees", `${base} to ${result}`],
    [
      "Left out",
      files_left_out > 0 && `${plural(files_left_out, "changed file")}, which no signature covers`,
    ],
    ...each(
      "Sign to look at",
      signs.map(({ path, detail }) => (path ? `${named(path)}: ${detail}` : detail)),
    ),
  )}`;
  for (const check of checks) {
    yield `\n##### Observed check: ${inline(named(check.command))}\n\n${facts(
      ["Outcome", checkOutcomeText(check)],
      ["Time", `${check.duration_ms} ms`],
      ...each("It changed", check.changed_files.map(named)),
    )}`;
    if (check.output) yield block(check.output);
  }
  yield* files.map(fileSection);
}

function fileSection({
  path,
  renamed_from,
  before,
  after,
  bytes,
  diff,
  unread,
  inherited,
}: FileChange): string {
  const version = (file: FileChange["before"]) => (file ? `${file.id}, mode ${file.mode}` : "no file");
  return `\n##### Observed file: ${inline(named(path))}\n\n${facts(
    ["Renamed from", renamed_from && named(renamed_from)],
    ["Before", version(before)],
    ["After", version(after)],
    ["Unread", unread && `${UNREAD_LABELS[unread]}, ${plural(bytes, "byte")}`],
    ["Inherited", inherited && "work of an earlier run"],
  )}${diff && `\n${block(marked(diff))}`}`;
}

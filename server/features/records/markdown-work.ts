import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { Run } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { Check, ValidationResult } from "@/server/protocol/trace/records";
import { reportsOf, type Trace } from "@/server/protocol/trace/state";
import { contractOf, textsOf } from "@/server/protocol/work/contract";
import type { Evidence, FileChange } from "@/server/protocol/work/evidence";
import type { Attempt, Checklist } from "@/server/protocol/work/records";
import { checklistOf, checkoutOf, isObserved, workOf } from "@/server/protocol/work/state";
import {
  checkOutcomeText,
  isSetAside,
  UNREAD_LABELS,
  WHAT_A_SIGNATURE_MEANS,
} from "@/server/protocol/work/wording";
import { each, type OpenBodies, type Pair, who, words } from "./markdown-parts";
import { block, facts, inline } from "./markdown-text";

/** In code and names, what cannot be seen is marked, and a lone carriage return starts no line. */
const marked = (code: string) => code.replace(/\p{Default_Ignorable_Code_Point}|\r(?!\n)/gu, "\uFFFD");
const named = (name: string) => marked(JSON.stringify(name));

function standing(run: Run): string {
  if (run.status !== "completed") return "not signed";
  const { attempts, checks, waivers } = workOf(run);
  const last = attempts.at(-1);
  if (!last) return "passed on claims alone, which covers no code";
  const limits = [
    checks.length === 0 && ", with no checks",
    waivers.length > 0 && ", with a check waived",
    last.failed_checks && ", although a check failed",
  ].filter(Boolean);
  return `attempt ${last.attempt} is signed on the observed evidence below${limits.join("")}. ${WHAT_A_SIGNATURE_MEANS}`;
}

/** The checklist and every attempt, for a run that has either. */
export async function* workSections(open: OpenBodies, run: Run, root: Trace) {
  if (run.scope !== "full" && !isObserved(run)) return;
  const work = workOf(run);
  const checkout = checkoutOf(run);
  const frozen = checklistOf(run)?.body ?? null;
  const read = await open([run.anchor, frozen, work.claim]);
  const { items, dropped, fault } = frozen ? read<Checklist>(frozen) : { items: [], dropped: 0, fault: null };
  const anchor = run.anchor ? read<RootTaskAnchor>(run.anchor) : { completion_criteria: [], constraints: [] };
  const contract = contractOf(run, anchor, items);
  const quoted = (text: string) => {
    const quote = items.find((item) => item.text === text)?.quote;
    return quote ? `${text} (from “${quote}”)` : text;
  };

  yield `\n## Work\n\n${facts(
    ["Standing", standing(run)],
    ["Repository", checkout?.repository],
    ["Branch", checkout?.branch],
    ["Base commit", checkout?.commit],
    ...each("Check", work.checks.map(named)),
    ...each(
      "Waived",
      work.waivers.map(({ command, by, reason }) => `${named(command)}, by ${who(by)}: ${reason}`),
    ),
    ["Claimed, with no evidence yet", work.claim && read<TaskReport>(work.claim).summary],
  )}`;
  yield `\n### Checklist\n\n${facts(
    ...each("Done when", contract.completion_criteria.map(quoted)),
    ...each("Constraint", contract.constraints.map(quoted)),
    ...each("Left to a person", textsOf(items, "manual").map(quoted)),
    ["Dropped", dropped > 0 && plural(dropped, "item")],
    ["Fault", fault],
  )}`;
  for (const attempt of work.attempts) yield* attemptSection(open, attempt, root);
}

async function* attemptSection(open: OpenBodies, attempt: Attempt, root: Trace) {
  const claim = reportsOf(root).find((report) => report.attempt === attempt.attempt)?.body ?? null;
  const read = await open([attempt.evidence, claim, ...attempt.verdicts.map(({ body }) => body)]);
  const { base, result, files, files_left_out, checks, signs } = read<Evidence>(attempt.evidence);
  yield `\n### Attempt ${attempt.attempt}\n\n${facts(
    ["Collected", `by ${who(attempt.collected_by)}, ${attempt.created_at}`],
    ...attempt.verdicts.flatMap(({ body }) => verdictFacts(read<ValidationResult>(body))),
  )}`;
  if (claim) {
    const { outcome, summary } = read<TaskReport>(claim);
    yield `\n#### Claimed: the agent's report, as ${words(outcome)}\n${block(summary)}`;
  }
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

function verdictFacts({
  outcome,
  validated_by,
  reason,
  contract,
  criteria,
  constraints,
}: ValidationResult): Pair[] {
  const answers = (checks: Check[], texts: string[] = []) =>
    checks.map(
      (check): Pair => [
        isSetAside(check) ? "Set aside" : check.met ? "Met" : "Not met",
        `${texts[check.index - 1] ?? ""} — ${check.evidence}`,
      ],
    );
  return [
    ["Verdict", `${outcome}, by ${who(validated_by)}: ${reason}`],
    ...answers(criteria, contract?.completion_criteria),
    ...answers(constraints, contract?.constraints),
  ];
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
    ["Inherited", inherited && "unsigned work of an earlier run"],
  )}${diff && `\n${block(marked(diff))}`}`;
}

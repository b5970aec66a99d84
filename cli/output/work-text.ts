import type { Signature, WorkResult, WorkView } from "@/client/index";
import { headline, plural } from "@/server/protocol/text";
import { commentText } from "@/server/protocol/work/place";
import { UNREAD_LABELS } from "@/server/protocol/work/wording";
import { indented, oneLine } from "./terminal";

// A verdict on work, as the hooks and `finish` both say it.

export const NO_CHECKS = "No test will be run: allow one with `countersign checks`.";

const MOST_NAMED = 5;
const LONGEST_REASON = 400;

const sentence = (text: string) => headline(oneLine(text), LONGEST_REASON).replace(/[\p{L}\p{N}`)]$/u, "$&.");

function some(names: string[]): string {
  const rest = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).map(oneLine).join(", ") + rest;
}

export const commandList = (commands: string[]) => some(commands.map((command) => `\`${command}\``));

const CHECK_OUTCOMES: Record<Signature["checks"][number]["outcome"], string> = {
  passed: "passed",
  passed_when_repeated: "failed once, then passed",
  failed: "FAILED",
  not_run: "was NOT run",
  waived: "was waived",
};

export const signersText = (signers: Signature["signers"]) =>
  signers.map(({ name }) => oneLine(name)).join(" and ");

export const checksText = (checks: Signature["checks"]) =>
  checks.map(({ command, outcome }) => `\`${oneLine(command)}\` ${CHECK_OUTCOMES[outcome]}`).join("; ");

export function signedText(
  work: WorkView,
  signature: Signature,
  { unsigned_files = [], revoked_files = [] }: Partial<WorkResult> = {},
): string {
  const { signers, checks, unread, manual, set_aside, files, files_left_out } = signature;
  const by = signersText(signers);
  if (signature.rests_on === "claimed")
    return `Completed on the agent's report alone, by ${by}. No code is signed.`;
  const against = work.run.scope === "full" ? "the request and the plan" : "the request";
  const lines = [
    `Checked: ${plural(files, "changed file")}, against ${against}.`,
    checks.length > 0
      ? `Ran: ${checksText(checks)}.`
      : "Ran: NO CHECKS, so nothing shows that the tests pass.",
    unread.length > 0 &&
      `Not read: ${some(unread.map(({ path, reason }) => `${path} (${UNREAD_LABELS[reason]})`))}.`,
    ...set_aside.map(({ text }) => `Set aside, as you said: ${sentence(text)}`),
    ...signature.waived.map(({ text, by }) => `Waived by ${oneLine(by.name)}: ${sentence(text)}`),
    ...manual.map((text) => `Left to you: ${sentence(text)}`),
    files_left_out > 0 && `NOT signed: ${plural(files_left_out, "more file")}, beyond the limit.`,
    unsigned_files.length > 0 && `NOT signed, since they changed afterwards: ${some(unsigned_files)}.`,
    revoked_files.length > 0 && `NOT signed, since a person revoked an earlier run: ${some(revoked_files)}.`,
    signature.not_for_merge && `Does NOT count for a merge: ${oneLine(signature.not_for_merge)}`,
  ];
  return [
    `Signed by ${by}, at attempt ${signature.attempt}.`,
    ...lines.flatMap((line) => (line ? `  ${line}` : [])),
  ].join("\n");
}

/** Why the last attempt failed, in a sentence or two. */
function failureText({ validation, revocations, attempts }: WorkView): string {
  if (validation?.outcome !== "failed") return "";
  const { validated_by: by, reason, repeat_of } = validation;
  const revoked = revocations.at(-1)?.created_at === attempts.at(-1)?.verdicts.at(-1)?.created_at;
  if (by.kind === "person")
    return `${oneLine(by.name)} ${revoked ? "revoked the signature" : "refused the work"}: ${sentence(reason)}`;
  if (by.kind === "model")
    return `${repeat_of ? "This same change has failed in another run. " : ""}${sentence(reason)}`;
  return validation.retry_from ? `The agent says that it is done, but ${sentence(reason)}` : "";
}

function sentBackText(work: WorkView): string {
  if (work.repeats > 0)
    return "This work has failed before, and is unchanged, so it was not judged again. Sent back.";
  const count = work.attempts_spent > 0 ? `, attempt ${work.attempts_spent} of ${work.attempts_allowed}` : "";
  return `${failureText(work)} Sent back${count}.`.trim();
}

export function waitingForWork(work: WorkView): string {
  if (!work.needs_person) return "Not signed yet. The validator is still reading the change.";
  const isCapped = work.run.parked_reason === "root_validation_cap";
  const why =
    work.run.parked_reason === "disputed" ? `The agent escalated: ${work.needs_person}` : work.needs_person;
  return ["Not signed. A person must decide.", sentence(why), isCapped && failureText(work)]
    .filter(Boolean)
    .join(" ");
}

export function resultText(result: WorkResult): string {
  const { work } = result;
  const reason = sentence(work.run.end_reason ?? "");
  if (work.signature) return signedText(work, work.signature, result);
  switch (result.outcome) {
    case "sent_back":
      return sentBackText(work);
    case "waiting":
      return waitingForWork(work);
    case "plan_not_approved":
      return `Not signed. ${work.run.decisions.at(-1)?.revoked ? "A person took back the plan's approval" : "No plan stands approved"}.`;
    case "rejected":
      return `Not signed. A person rejected the run: ${reason}`;
    case "stopped":
      return `Not signed. The run was stopped: ${reason}`;
    default:
      return "Not signed. No change has been submitted.";
  }
}

/** The start and the end of a text, within about `bytes`. */
export function middleCut(text: string, bytes: number, whole = "the run's page"): string {
  const most = Math.floor((bytes * text.length) / Math.max(Buffer.byteLength(text), 1));
  if (text.length <= most) return text;
  const [start, end] = [text.slice(0, most / 3), text.slice(text.length - Math.floor((most * 2) / 3))];
  const left = plural(text.length - start.length - end.length, "character");
  return `${start.toWellFormed()}\n[${left} left out; ${whole} has them]\n${end.toWellFormed()}`;
}

/** What the agent must deal with: the unmet items, or the failed checks' output. */
export function feedbackText({ validation }: Pick<WorkView, "validation">, bytes = Infinity): string {
  if (validation?.outcome !== "failed") return "";
  const { contract, criteria, constraints, issues, reason } = validation;
  const unmet = (checks: typeof criteria, texts: string[] = []) =>
    checks.flatMap(({ index, met, evidence }) =>
      met ? [] : `Not met: ${texts[index - 1] ?? ""}\n${evidence}`,
    );
  const items = [
    ...unmet(criteria, contract?.completion_criteria),
    ...unmet(constraints, contract?.constraints),
  ];
  // Where a validator names no issues, they are made from its unmet items.
  const others = issues.filter(
    (issue) => items.length === 0 || !/^(Criterion|Constraint) \d+ is not met/.test(issue),
  );
  const parts = [...items, ...others.filter((issue) => issue !== reason || issue.length > LONGEST_REASON)];
  const margin = 200;
  const text = parts
    .map((part) => indented(part))
    .map((part) => middleCut(part, Math.max((bytes - margin) / parts.length - 80, 200)));
  return middleCut(text.join("\n\n"), bytes - margin);
}

/** What a person wrote with their signature or their waivers. */
export function personsWords({ validation, waivers, item_waivers }: WorkView): string {
  const signed = validation?.outcome === "passed" && validation.validated_by.kind === "person";
  return [
    ...waivers.map(
      ({ by, command, reason }) => `${oneLine(by.name)} waived \`${oneLine(command)}\`:\n${indented(reason)}`,
    ),
    ...item_waivers.map(
      ({ by, text, reason }) => `${oneLine(by.name)} waived “${oneLine(text)}”:\n${indented(reason)}`,
    ),
    ...(signed
      ? [
          `${oneLine(validation.validated_by.name)} signed:`,
          ...[validation.reason, ...(validation.comments ?? []).map(commentText)].map((text) =>
            indented(text),
          ),
        ]
      : []),
  ].join("\n");
}

export const runName = ({ run }: WorkView) => `${run.id} (“${oneLine(run.title)}”)`;

export const stillOpen = (work: WorkView) =>
  `Run ${runName(work)} is open in this checkout. Go on with \`countersign finish\`, or stop it on its page: ${work.run.url}`;

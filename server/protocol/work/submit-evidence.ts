import { z } from "zod";
import { type PersonRef, SYSTEM } from "@/server/protocol/actor";
import { defineReviewCommand } from "@/server/protocol/command";
import type { DecisionContext, ReviewContext } from "@/server/protocol/decision-context";
import { Id, Note, Text, Wait } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { LIMITS } from "@/server/protocol/limits";
import { badField, refuse } from "@/server/protocol/request-error";
import { addAuthor } from "@/server/protocol/run/add-author";
import { AuthorInput } from "@/server/protocol/run/inputs";
import { addOwners } from "@/server/protocol/run/owners";
import { parkIfRepeating } from "@/server/protocol/run/park";
import type { Run } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { closeBelowRoot } from "@/server/protocol/trace/close";
import { requireAttempt, runningTrace } from "@/server/protocol/trace/guards";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { recordReport, settleUnfinished } from "@/server/protocol/trace/report";
import {
  askPersonToValidate,
  emitValidation,
  plainResult,
  requestValidation,
  settleValidation,
} from "@/server/protocol/trace/validate";
import { closingReport } from "./closing-report";
import { CheckoutFacts, type CheckResult, Evidence } from "./evidence";
import { requireDiffWithinLimit, unsentFiles } from "./evidence-size";
import { InheritedRuns, type Submission } from "./records";
import { recallWork, repeatedResult, subjectOf } from "./refusals";
import { workOf } from "./state";
import { checksToPass, standingFailure, termsOf } from "./terms";
import { checkText } from "./wording";

export const SubmitEvidenceInput = z.strictObject({
  id: Id,
  attempt: z.int().describe("The `attempt` of the work, as you read it."),
  evidence: Evidence,
  message: z.string().nullish().describe("The agent's closing message. It is a claim, and proves nothing."),
  author: AuthorInput.nullish().describe(
    "Who did the work. Its family is added to the run's, and does not judge.",
  ),
  escalate: Note.nullish().describe("Parks the run with the evidence, for this reason."),
  inherits: InheritedRuns.nullish().describe(
    "The earlier runs whose work the change holds, in place of those that were named with the base.",
  ),
  owners_from: z
    .array(Id)
    .max(LIMITS.ownersFrom)
    .nullish()
    .describe("Further runs whose owners' agents may have done this work."),
  branch: CheckoutFacts.shape.branch
    .optional()
    .describe("Where the work is now, if not on the base's branch."),
  person_signs: Text.max(1000)
    .nullish()
    .describe("A sentence that says why a person must sign too, if the validator passes the work."),
  wait: Wait,
});
export type SubmitEvidenceInput = z.infer<typeof SubmitEvidenceInput>;
type Input = Omit<SubmitEvidenceInput, "id">;

type Facts = {
  /** They read the whole diff, so they are made once, and not each time that the command is decided. */
  digests: Pick<Submission, "change" | "patch">;
  /** The report that a token made since the last attempt. */
  claim: TaskReport | null;
  /** The collector's person, and the owners of the runs that it names. */
  owners?: PersonRef[];
};

function submissionOf(
  run: Run,
  { attempt, evidence, escalate, inherits, branch, person_signs }: Input,
  { claim, digests: { change, patch } }: Facts,
) {
  return {
    attempt,
    files: evidence.files.length,
    files_left_out: evidence.files_left_out,
    change,
    patch,
    terms: termsOf(workOf(run), change, commandsIn(evidence)),
    failed_checks: failuresIn(run, evidence).length > 0,
    unfinished: Boolean(escalate) || claim?.outcome === "partial" || claim?.outcome === "failed",
    inherits: Boolean(inherits?.length) || evidence.files.some(({ inherited }) => inherited),
    ...(branch && { branch }),
    ...(person_signs && { person_signs }),
  };
}

/** A check that never started does not become the run's: it may be a slip of the pen. */
const commandsIn = ({ checks }: Evidence) =>
  checks.flatMap(({ command, outcome }) => (outcome === "not_started" ? [] : command));

function failuresIn(run: Run, evidence: Evidence): CheckResult[] {
  const needed = checksToPass(workOf(run), commandsIn(evidence));
  return evidence.checks.filter(({ command, outcome }) => outcome !== "passed" && needed.includes(command));
}

export const submitEvidence = defineReviewCommand({
  input: SubmitEvidenceInput,
  subject: ({ run }, input, facts: Facts) => subjectOf(run, submissionOf(run, input, facts), input.inherits),
  rule(context, input, facts: Facts) {
    const { evidence, escalate } = input;
    const work = workOf(context.run);
    requireAttempt(runningTrace(context, ROOT, "take evidence"), input.attempt);
    if (!work.base)
      refuse("This run has no base, so there is nothing to compare with. Start its work first.");
    requireDiffWithinLimit(evidence);

    const submission = submissionOf(context.run, input, facts);
    const failure = !submission.unfinished && standingFailure(work, submission.terms);
    if (failure) {
      context.emit({ type: "work_repeated", attempt: failure.attempt });
      parkIfRepeating(context, workOf(context.run).repeats, "failed work");
      return;
    }
    if (!submission.unfinished) requireEveryCheck(context.run, evidence);
    const checks = [...new Set([...work.checks, ...commandsIn(evidence)])];
    if (checks.length > LIMITS.checks)
      throw badField(["evidence", "checks"], `A run has at most ${LIMITS.checks} checks.`);

    const report =
      (!escalate && facts.claim) || closingReport(traceId(context.run.id, ROOT), input.message, escalate);
    addAuthor(context, input.author);
    addOwners(context, facts.owners ?? []);
    if (input.inherits && input.inherits.join() !== work.inherits.join())
      context.emit({ type: "earlier_work_found", inherits: input.inherits });
    const body = context.given.keep(evidence);
    context.emit({ type: "evidence_filed", submission: { ...submission, evidence: body }, checks });
    closeBelowRoot(context);
    recordReport(context, ROOT, report);
    if (escalate) {
      emitValidation(
        context,
        ROOT,
        plainResult("failed", "The agent escalated, so no validator was asked.", SYSTEM),
      );
      context.emit({ type: "run_parked", reason: "disputed", detail: escalate, to: null });
    } else if (submission.unfinished) settleUnfinished(context, ROOT, report);
    else judge(context, evidence);
  },
});

/** Refused before any event, so it spends no attempt. */
function requireEveryCheck(run: Run, { checks }: Evidence): void {
  const sent = checks.map(({ command }) => command);
  const needed = checksToPass(workOf(run), sent);
  const unstarted = checks.find(
    ({ command, outcome }) => outcome === "not_started" && needed.includes(command),
  );
  if (unstarted) refuse(`${checkText(unstarted)}: ${unstarted.output.trim()}`);
  const missing = needed.find((command) => !sent.includes(command));
  if (missing) throw badField(["evidence", "checks"], `The evidence lacks this run's check \`${missing}\`.`);
}

function judge(context: ReviewContext, evidence: Evidence): void {
  const { person, model } = recallWork(context);
  const failures = failuresIn(context.run, evidence);
  const unsent = unsentFiles(evidence);
  const askPerson = (why: string) => askPersonToValidate(context, ROOT, why, "validation_needed");
  if (failures.length > 0) failChecks(context, failures);
  else if (person?.same) {
    const { by, created_at } = person.refusal;
    askPerson(
      `${by.name} refused this same change on ${created_at.slice(0, 10)}, so only a person can sign it.`,
    );
  } else if (model) settleValidation(context, ROOT, repeatedResult(model));
  else if (unsent > 0)
    askPerson(`The change is too large for a model: ${plural(unsent, "file")} could not be sent.`);
  else requestValidation(context, ROOT);
}

/** No model is asked, whatever the agent claims. */
function failChecks(context: DecisionContext, failures: CheckResult[]): void {
  const reason = `${failures.map(checkText).join(", and ")}.`;
  const issues = failures.map((check) => `${checkText(check)}. Its output:\n${check.output}`);
  settleValidation(context, ROOT, { ...plainResult("failed", reason, SYSTEM), issues, retry_from: "output" });
}

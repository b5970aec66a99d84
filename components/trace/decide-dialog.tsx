import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { trpcClient } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { Choices } from "@/components/ui/choices";
import { Checkbox, SelectField } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/tabs";
import { OutgoingComments, useOutgoing } from "@/components/work/comments/outgoing";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";
import { type RetryFrom, type ReviewDecision, type Ruling, taskFor } from "@/server/protocol/trace/objects";
import type { ValidationOutcome } from "@/server/protocol/trace/records";
import { type NewLineComment, SEE_COMMENTS } from "@/server/protocol/work/place";
import { type BriefDraft, briefOf, contextOf, draftOf } from "./brief-draft";
import { BriefForm } from "./brief-form";
import { type Choice, decisionsAfter, decisionWords, overrules, standingOutcome, wordsFor } from "./choices";
import { useTraceDraft } from "./draft";
import { RETRY_FROM, STATUSES } from "./looks";
import { StepDialog } from "./step-dialog";

type Props = {
  run: RunView;
  trace: TraceView;
  opening: Choice;
  onClose: () => void;
  onDone: (label: string) => void;
};

/** One call: a review alone where the validation stands, else the person's validation with the review in it. Only a validation carries comments. */
function record(
  trace: TraceView,
  outcome: ValidationOutcome,
  reason: string,
  review: Ruling | null,
  comments: NewLineComment[],
) {
  const { id, attempt, parent_trace_id: parent } = trace;
  return review && parent && outcome === standingOutcome(trace) && comments.length === 0
    ? trpcClient.traces.review.mutate({ ...review, id: parent, child_trace_id: id, attempt })
    : trpcClient.traces.validate.mutate({
        id,
        attempt,
        outcome,
        reason,
        review,
        comments,
        seen: trace.validation ?? "none",
      });
}

function whatMoved(seen: TraceView, now: TraceView): string | false {
  if (now.attempt !== seen.attempt) return `It is now on attempt ${now.attempt}.`;
  if (now.status === seen.status && now.validation === seen.validation) return false;
  return now.status === "awaiting_review"
    ? `${now.task_report_validation?.validated_by.name} ${now.validation} the report. Read that first.`
    : `It is now ${STATUSES[now.status].label.toLowerCase()}.`;
}

/** The brief that a decision starts from. */
function startingBrief(trace: TraceView, { decision }: Choice) {
  return decision === "REVISE_CHILD"
    ? trace.task_brief
    : trace.task_report?.next_step_suggestion.suggested_next_task;
}

export function DecideDialog({ run, trace: live, opening, onClose, onDone }: Props) {
  // The decision is about the report that was on screen, whatever arrives meanwhile.
  const [trace] = useState(live);
  const [choice, setChoice] = useState(opening);
  const { outcome, decision } = choice;
  const parentId = trace.parent_trace_id;
  const [revised, setRevised] = useTraceDraft<BriefDraft>(run.id, `brief:${trace.id}`);
  const [added, setAdded] = useTraceDraft<BriefDraft>(run.id, `next:${trace.id}`);
  const [editing, setEditing] = useState(revised !== null);
  const [retryFrom, setRetryFrom] = useState(trace.task_report_validation?.retry_from ?? "output");
  // A sub-agent keeps the prompt that it was started with.
  const takes = decision && !trace.sub_agent ? taskFor(decision) : "refused";
  const [stored, save] = takes === "allowed" ? [revised, setRevised] : [added, setAdded];
  const draft =
    takes === "needed" || (takes === "allowed" && editing)
      ? (stored ?? draftOf(startingBrief(trace, choice)))
      : null;

  const outgoing = useOutgoing(run.id, trace.id, trace.attempt);
  const commentsSuffice = outcome === "failed" && outgoing.comments.length > 0;
  const call = useMutation({
    mutationFn: (reason: string) =>
      record(
        trace,
        outcome,
        reason,
        decision && {
          decision,
          reason,
          approved_next_task: draft && briefOf(draft),
          retry_from: decision === "REPLAN_CURRENT" ? retryFrom : null,
        },
        outgoing.comments,
      ),
  });
  // The choice is made already, so typing starts in the reason, after the dialog has placed its own focus.
  useEffect(() => {
    const timer = setTimeout(() =>
      document.querySelector<HTMLElement>("[role=dialog] [name=reason]")?.focus(),
    );
    return () => clearTimeout(timer);
  }, []);

  const { label, effect } = wordsFor(trace, choice);
  const withdraws =
    run.scope === "full" &&
    parentId === run.root_trace_id &&
    ["hypothesis", "task_definition"].includes(retryFrom);
  return (
    <StepDialog
      run={run}
      title={parentId ? "Decide on this report" : label}
      description={parentId ? `“${reveal(trace.title)}”, attempt ${trace.attempt}` : effect}
      action={label}
      danger={decision === "FAIL"}
      draftOf={trace.id}
      optional={commentsSuffice}
      call={call}
      disabled={!!draft && !contextOf(draft.context)}
      overtaken={whatMoved(trace, live)}
      className={parentId ? "md:max-w-2xl" : undefined}
      send={(reason) => call.mutateAsync(commentsSuffice && !reason.trim() ? SEE_COMMENTS : reason)}
      onClose={onClose}
      onDone={() => {
        outgoing.sent();
        setRevised(null);
        setAdded(null);
        onDone(label);
      }}
    >
      {parentId && (
        <ChoiceFields trace={trace} choice={choice} maySign={!run.may_not_sign} onChange={setChoice} />
      )}
      <OutgoingComments {...outgoing} passes={outcome === "passed"} />
      {decision === "REPLAN_CURRENT" && (
        <SelectField
          label="What went wrong"
          hint={withdraws && "When the root takes this replan, the plan's approval is withdrawn."}
          value={retryFrom}
          onChange={(event) => setRetryFrom(event.target.value as RetryFrom)}
          options={Object.entries(RETRY_FROM)}
        />
      )}
      {takes === "allowed" && (
        <Checkbox checked={editing} onChange={(event) => setEditing(event.target.checked)}>
          Change the brief
        </Checkbox>
      )}
      {draft && parentId && (
        <BriefForm
          label={takes === "allowed" ? "The revised brief" : "The next brief"}
          parentId={parentId}
          draft={draft}
          onChange={save}
        />
      )}
    </StepDialog>
  );
}

type FieldsProps = { trace: TraceView; choice: Choice; maySign: boolean; onChange: (choice: Choice) => void };

function ChoiceFields({ trace, choice, maySign, onChange }: FieldsProps) {
  const optionsAfter = (outcome: ValidationOutcome) => [
    ...decisionsAfter(trace, outcome),
    ...(outcome === standingOutcome(trace) || trace.sub_agent ? [] : [null]),
  ];
  const validateAs = (outcome: ValidationOutcome) => {
    const options = optionsAfter(outcome);
    onChange({
      outcome,
      decision: options.includes(choice.decision) ? choice.decision : (options[0] ?? null),
    });
  };
  return (
    <>
      {maySign && (
        <div className="flex items-center justify-between gap-3">
          <strong>Does it meet its brief?</strong>
          <Segmented
            label="Validation"
            options={{ passed: "Yes, it passes", failed: "No, it fails" }}
            value={choice.outcome}
            onChange={validateAs}
          />
        </div>
      )}
      {overrules(trace, choice) && (
        <Notice tone="warning" title={`You overrule ${trace.task_report_validation?.validated_by.name}.`}>
          That validation stays on the record beside yours.
        </Notice>
      )}
      <Choices<ReviewDecision | "none">
        label="What happens next"
        options={Object.fromEntries(
          optionsAfter(choice.outcome).map((decision) => [
            decision ?? "none",
            decision ? decisionWords(trace, decision) : wordsFor(trace, { ...choice, decision }),
          ]),
        )}
        value={choice.decision ?? "none"}
        onChange={(chosen) => onChange({ ...choice, decision: chosen === "none" ? null : chosen })}
      />
    </>
  );
}

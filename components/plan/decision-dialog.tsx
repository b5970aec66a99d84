import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf, requestErrorOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { DiffView, type NamedContent } from "@/components/diff/views";
import { reveal } from "@/components/document/reveal";
import { PersonPicker } from "@/components/escalation/person-picker";
import { FormDialog } from "@/components/ui/form-dialog";
import { InputField, TextareaField } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { RunView } from "@/server/features/runs/wire";
import { LIMITS } from "@/server/protocol/limits";
import type { AllowedDecision } from "@/server/protocol/run/records";
import { isGone, PlanComment } from "./comments";
import { named, usePrepared, useRevision, useWorkbench } from "./context";
import { useDiscardDraft, useDraft } from "./draft";

type Props = {
  option: AllowedDecision;
  /** With an approval: the person's own text. */
  edited?: NamedContent;
  onClose: () => void;
  onDecided: (result: RunView) => void;
};

export function DecisionDialog({ option, edited, onClose, onDecided }: Props) {
  const { run, reading } = useWorkbench();
  const [{ revision, version }] = useState(reading.seen);
  const [reason, setReason] = useDraft("reason");
  const comments = useDraft("comments")[0] ?? [];
  const [edit] = useDraft("edit");
  const [unfinished] = useDraft("unfinished");
  const discardDraft = useDiscardDraft();
  const read = useRevision(run.id, revision).data;
  const letters = usePrepared(read).data?.letters;
  const decide = useMutation(
    useTRPC().runs.decide.mutationOptions({
      onSuccess: (result) => {
        discardDraft();
        reading.acted(result, result.revision === (edited ? result.approved_revision : revision));
        onDecided(result);
      },
    }),
  );
  const lostRace = requestErrorOf(decide.error)?.code === "stale";
  const send = (field: (name: string) => string) =>
    decide.mutate({
      id: run.id,
      decision: option.decision,
      revision,
      version,
      reason,
      comments: comments.map(({ text, quote }) => ({ text, quote })),
      plan: edited?.content,
      extra: option.extra && Number(field("extra")),
      to: field("to") || null,
    });

  return (
    <FormDialog
      title={edited ? "Approve with your edits" : option.label}
      description={
        edited
          ? `Your text becomes revision ${revision + 1}, which is approved and given to the agent.`
          : option.effect
      }
      action={option.label}
      danger={option.decision === "reject"}
      disabled={lostRace}
      call={decide}
      notice={
        lostRace && (
          <Notice role="alert" tone="warning" title="Your decision was not recorded.">
            {messageOf(decide.error)} Your draft is kept.
          </Notice>
        )
      }
      cancel={lostRace ? "Back to the run" : undefined}
      className={edited && "md:max-w-3xl"}
      onSubmit={send}
      onClose={onClose}
    >
      <p className="wrap-anywhere rounded-md border bg-panel px-3 py-2">
        {reveal(run.title)}
        {revision > 0 && <span className="whitespace-nowrap text-muted"> · revision {revision}</span>}
      </p>
      {edited && read && <DiffView before={named(read)} after={edited} />}
      {edit && !edited && (
        <Notice tone="warning">
          Your edits to the plan are not part of this decision, and will be discarded.
        </Notice>
      )}
      {unfinished?.text.trim() && (
        <Notice tone="warning">
          A comment that you began but did not add is not part of this decision, and will be discarded.
        </Notice>
      )}
      <TextareaField
        label={option.needs_reason ? "Reason" : "Note (optional)"}
        hint="The agent reads this, and it stays on the record."
        required={option.needs_reason}
        maxLength={LIMITS.noteCharacters}
        value={reason ?? ""}
        onChange={(event) => setReason(event.target.value)}
      />
      {option.decision === "escalate" && (
        <PersonPicker projectId={run.project_id} label="To" fallback="The next person in the chain" />
      )}
      {option.extra && (
        <InputField
          label={`Extra ${option.extra.unit}`}
          hint="The run has reached its limit. This raises it."
          name="extra"
          type="number"
          min={1}
          required
          defaultValue={option.extra?.default}
          className="w-36"
        />
      )}
      {comments.length > 0 && (
        <Section title="Comments that go with it" count={comments.length}>
          {comments.map((comment) => (
            <PlanComment
              key={comment.id}
              comment={comment}
              by="You"
              outdated={letters !== undefined && isGone(letters, comment.quote)}
            />
          ))}
        </Section>
      )}
    </FormDialog>
  );
}

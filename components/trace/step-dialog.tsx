import { useQueryClient } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { messageOf, requestErrorOf } from "@/components/api/errors";
import { refresh, touchedBy } from "@/components/api/query-client";
import { FormDialog } from "@/components/ui/form-dialog";
import { TextareaField } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import type { RunView } from "@/server/features/runs/wire";
import { LIMITS } from "@/server/protocol/limits";
import { useTraceDraft } from "./draft";

type Props = Omit<ComponentProps<typeof FormDialog>, "notice" | "cancel" | "onSubmit"> & {
  run: RunView;
  /** What the reason is about, which names its draft. Without it, no reason is asked for. */
  draftOf?: string;
  /** The reason may be left empty. */
  optional?: boolean;
  subject?: "task" | "work";
  call: { isPending: boolean; error: unknown };
  /** What happened meanwhile that makes the step too late. */
  overtaken?: string | false;
  send: (reason: string, field: (name: string) => string) => Promise<unknown>;
  onDone: () => void;
};

/** One step of a person in the tree, with a reason that is kept until the step has landed. */
export function StepDialog(props: Props) {
  const {
    run,
    draftOf,
    optional,
    subject = "task",
    overtaken,
    disabled,
    send,
    onDone,
    children,
    ...dialog
  } = props;
  const { call } = dialog;
  const client = useQueryClient();
  const [reason, setReason] = useTraceDraft<string>(run.id, `reason:${draftOf}`);
  const landed = () => {
    setReason(null);
    onDone();
  };
  const submit = (field: (name: string) => string) =>
    send(reason ?? "", field)
      // A failure is shown from `call`.
      .then(landed, () => {})
      .then(() => refresh(client, touchedBy({ run_ids: [run.id], inbox: true })));
  const late = !call.isPending && !!overtaken;
  const refused = !!call.error && requestErrorOf(call.error) !== undefined;

  return (
    <FormDialog
      {...dialog}
      disabled={disabled || late}
      notice={
        (late || !!call.error) && (
          <Notice
            role="alert"
            tone={late ? "warning" : "danger"}
            title={late ? `This ${subject} moved while you wrote.` : refused && "Nothing was recorded."}
          >
            {overtaken || messageOf(call.error)} Your draft is kept.
          </Notice>
        )
      }
      cancel={late ? `Back to the ${subject}` : undefined}
      onSubmit={submit}
    >
      {children}
      {draftOf && (
        <TextareaField
          label={optional ? "Note (optional)" : "Reason"}
          hint="The agent reads this, and it stays on the record."
          required={!optional}
          name="reason"
          maxLength={LIMITS.noteCharacters}
          value={reason ?? ""}
          onChange={(event) => setReason(event.target.value)}
        />
      )}
    </FormDialog>
  );
}

import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { messageOf, refusalOf } from "@/components/api/errors";
import { refresh, touchedBy } from "@/components/api/query-client";
import { Ask } from "@/components/ui/ask";
import { Field, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { LIMITS } from "@/server/protocol/limits";
import type { RunView } from "@/server/protocol/wire/run-views";
import { useTraceDraft } from "./draft";

type Props = {
  run: RunView;
  title: string;
  description: ReactNode;
  action: string;
  danger?: boolean;
  /** What the reason is about, which names its draft. Without it, no reason is asked for. */
  draftOf?: string;
  call: { isPending: boolean; error: unknown };
  disabled?: boolean;
  /** What happened meanwhile that makes the step too late. */
  overtaken?: string | false;
  className?: string;
  send: (reason: string, field: (name: string) => string) => Promise<unknown>;
  onDone: () => void;
  onClose: () => void;
  children?: ReactNode;
};

/** One step of a person in the tree, with a reason that is kept until the step has landed. */
export function StepDialog(props: Props) {
  const { run, draftOf, call, overtaken, onClose } = props;
  const client = useQueryClient();
  const [reason, setReason] = useTraceDraft<string>(run.id, `reason:${draftOf}`);
  const landed = () => {
    setReason(null);
    props.onDone();
  };
  const submit = (field: (name: string) => string) =>
    props
      .send(reason ?? "", field)
      // A failure is shown from `call`.
      .then(landed, () => {})
      .then(() => refresh(client, touchedBy({ run_ids: [run.id], inbox: true })));
  const late = !call.isPending && !!overtaken;
  const refused = !!call.error && refusalOf(call.error) !== undefined;

  return (
    <Ask
      title={props.title}
      description={props.description}
      action={props.action}
      danger={props.danger}
      disabled={props.disabled || late}
      call={call}
      notice={
        (late || !!call.error) && (
          <Notice
            role="alert"
            tone={late ? "warning" : "danger"}
            title={late ? "This task moved while you wrote." : refused && "Nothing was recorded."}
          >
            {overtaken || messageOf(call.error)} Your draft is kept.
          </Notice>
        )
      }
      cancel={late ? "Back to the task" : undefined}
      className={props.className}
      onSubmit={submit}
      onClose={onClose}
    >
      {props.children}
      {draftOf && (
        <Field label="Reason" hint="The agent reads this, and it stays on the record.">
          {(control) => (
            <Textarea
              {...control}
              required
              name="reason"
              maxLength={LIMITS.noteCharacters}
              value={reason ?? ""}
              onChange={(event) => setReason(event.target.value)}
            />
          )}
        </Field>
      )}
    </Ask>
  );
}

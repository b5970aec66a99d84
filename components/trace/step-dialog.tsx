import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { messageOf, refusalOf } from "@/components/api/errors";
import { refresh, touchedBy } from "@/components/api/query-client";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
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
    <Dialog title={props.title} description={props.description} onClose={onClose} className={props.className}>
      <Form onSubmit={submit}>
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
        <div className="sticky -bottom-4 -my-4 flex flex-col gap-3 bg-raised py-4 md:-bottom-5 md:-mb-5">
          {(late || !!call.error) && (
            <Notice
              role="alert"
              tone={late ? "warning" : "danger"}
              title={late ? "This task moved while you wrote." : refused && "Nothing was recorded."}
            >
              {overtaken || messageOf(call.error)} Your draft is kept.
            </Notice>
          )}
          <DialogActions>
            <Button onClick={onClose}>{late ? "Back to the task" : "Cancel"}</Button>
            <Button
              type="submit"
              variant={props.danger ? "danger" : "primary"}
              keys="$mod+Enter"
              busy={call.isPending}
              disabled={props.disabled || late}
            >
              {props.action}
            </Button>
          </DialogActions>
        </div>
      </Form>
    </Dialog>
  );
}

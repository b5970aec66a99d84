import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { Form } from "./form";
import { ErrorNotice } from "./notice";

type Props = {
  title: string;
  description?: ReactNode;
  action: string;
  danger?: boolean;
  disabled?: boolean;
  call?: { isPending: boolean; error: unknown };
  /** Shown in place of the call's error. */
  notice?: ReactNode;
  /** The cancel button's label. */
  cancel?: string;
  className?: string;
  onSubmit: (field: (name: string) => string) => void;
  onClose: () => void;
  children?: ReactNode;
};

/** A dialog that does one thing, with any fields as its children. It stays open on a failure. */
export function FormDialog(props: Props) {
  const { action, danger, disabled, call, notice, cancel = "Cancel", onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <div className="sticky -bottom-4 -my-4 flex flex-col gap-3 bg-raised py-4 md:-bottom-5 md:-mb-5">
          {notice || <ErrorNotice error={call?.error} />}
          <DialogActions>
            <Button onClick={dialog.onClose}>{cancel}</Button>
            <Button
              type="submit"
              variant={danger ? "danger" : "primary"}
              keys={children ? "$mod+Enter" : undefined}
              busy={call?.isPending}
              disabled={disabled}
            >
              {action}
            </Button>
          </DialogActions>
        </div>
      </Form>
    </Dialog>
  );
}

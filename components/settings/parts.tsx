import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { ErrorNotice } from "@/components/ui/notice";

export function Rows({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="divide-y rounded-lg border">
      {children}
    </ul>
  );
}

type RowProps = { lead?: ReactNode; title: ReactNode; note?: ReactNode; children?: ReactNode };

export function Row({ lead, title, note, children }: RowProps) {
  return (
    <li className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 py-1.5 pr-2 pl-3">
      {lead}
      <div className="wrap-anywhere min-w-0 flex-1 basis-36">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">{title}</div>
        {note && <div className="text-muted text-xs">{note}</div>}
      </div>
      <div className="ml-auto flex items-center gap-1">{children}</div>
    </li>
  );
}

export function Nothing({ children }: { children: ReactNode }) {
  return <p className="rounded-lg border border-dashed px-3 py-3 text-muted">{children}</p>;
}

type ChoicesProps<Value extends string> = {
  label: string;
  options: Record<Value, { label: string; may: string }>;
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
};

/** Radio buttons that each say what they mean. */
export function Choices<Value extends string>({
  label,
  options,
  value,
  disabled,
  onChange,
}: ChoicesProps<Value>) {
  const name = useId();
  return (
    <fieldset disabled={disabled}>
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="divide-y overflow-hidden rounded-lg border">
        {(Object.keys(options) as Value[]).map((option) => (
          <label
            key={option}
            className="flex gap-2.5 px-3 py-2 has-enabled:cursor-pointer has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name={name}
              checked={option === value}
              onChange={() => onChange(option)}
              className="mt-0.5 size-4 shrink-0 accent-accent-solid"
            />
            <span>
              <span className="block font-medium">{options[option].label}</span>
              <span className="block text-muted text-xs">{options[option].may}</span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

type AskProps = {
  title: string;
  description?: ReactNode;
  action: string;
  danger?: boolean;
  call: { isPending: boolean; error: unknown };
  onSubmit: (field: (name: string) => string) => void;
  onClose: () => void;
  children?: ReactNode;
};

/** A dialog that makes one call, with any fields as its children. It stays open on a failure. */
export function Ask({ action, danger, call, onSubmit, children, ...dialog }: AskProps) {
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <ErrorNotice error={call.error} />
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={call.isPending}>
            {action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

type ShownOnceProps = {
  title: string;
  description: string;
  what: string;
  secret: string;
  onClose: () => void;
};

export function ShownOnce({ what, secret, ...dialog }: ShownOnceProps) {
  return (
    <Dialog {...dialog}>
      <CopyableCommand text={secret} label={`Copy the ${what}`} />
      <p className="text-muted text-xs">
        Copy it now. The server keeps only a hash, so it cannot show this {what} again.
      </p>
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}

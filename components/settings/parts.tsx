import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Dialog, DialogActions } from "@/components/ui/dialog";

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

export function EmptyNote({ children }: { children: ReactNode }) {
  return <p className="rounded-lg border border-dashed px-3 py-3 text-muted">{children}</p>;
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

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { cn } from "./cn";

type Props = {
  summary: ReactNode;
  /** Follows the summary while the fold is shut. */
  preview?: string;
  open?: boolean;
  children: ReactNode;
};

/** Its content is made only once it is opened. */
export function Fold({ summary, preview, open: opening, children }: Props) {
  const [open, setOpen] = useState(opening);
  return (
    <details
      open={open}
      className="min-w-0 rounded-lg border"
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary
        className={cn(
          "flex min-h-11 list-none items-center gap-2 rounded-lg bg-panel px-3 py-1 md:min-h-9",
          open && "rounded-b-none",
        )}
      >
        <ChevronRight aria-hidden className={cn("size-3.5 shrink-0 text-muted", open && "rotate-90")} />
        {typeof summary === "string" ? (
          <strong className={preview ? "shrink-0" : "truncate"}>{summary}</strong>
        ) : (
          summary
        )}
        {preview && !open && <span className="truncate text-muted">{preview}</span>}
      </summary>
      {open && <div className="@container flex flex-col gap-4 border-t p-3">{children}</div>}
    </details>
  );
}

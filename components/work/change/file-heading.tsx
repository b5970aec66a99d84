import { Check, ChevronRight, EyeOff, MessageSquare, MessageSquarePlus } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { LineCounts, Name } from "@/components/work/parts";
import type { FileSummary } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import type { FileVersion } from "@/server/protocol/work/evidence";
import { UNREAD_LABELS } from "@/server/protocol/work/wording";
import type { Entry } from "./entries";
import type { SeenState } from "./seen";

const MODES: Record<FileVersion["mode"], string> = {
  "100644": "Plain file",
  "100755": "Executable",
  "120000": "Symbolic link",
  "160000": "Submodule",
};

function modeText({ before, after }: FileSummary): string | false {
  if (before && after && before.mode !== after.mode)
    return `${MODES[before.mode]}, now ${MODES[after.mode].toLowerCase()}`;
  return !!after && after.mode !== "100644" && MODES[after.mode];
}

function Kind({ file }: { file: FileSummary }) {
  const { renamed_from, before, after, unread, inherited, bytes } = file;
  const mode = modeText(file);
  return (
    <>
      {renamed_from !== null && (
        <span className="min-w-0 text-muted text-xs">
          renamed from <Name text={renamed_from} />
        </span>
      )}
      {!before && <Badge tone="success">New</Badge>}
      {!after && <Badge tone="danger">Deleted</Badge>}
      {mode && <Badge>{mode}</Badge>}
      {inherited && <Badge>Work of an earlier run</Badge>}
      {unread && (
        <>
          <Badge tone="warning" icon={EyeOff}>
            Unread: {UNREAD_LABELS[unread]}
          </Badge>
          <span className="text-muted text-xs tabular-nums">{prettyBytes(bytes)}</span>
        </>
      )}
    </>
  );
}

type Props = {
  entry: Entry;
  counts?: { added: number; removed: number };
  open: boolean;
  seen: SeenState;
  current: boolean;
  comments: number;
  onToggle: () => void;
  onSeen: () => void;
  onComment?: () => void;
};

export function FileHeading({ entry: { file, since }, counts, open, seen, current, comments, ...on }: Props) {
  return (
    <div
      className={cn(
        "top-(--stuck) z-1 flex min-h-9 items-center gap-1 bg-panel px-1.5 max-md:px-0",
        // A very long name would cover the code.
        file.path.length + (file.renamed_from?.length ?? 0) < 200 && "sticky",
        open && "shadow-[0_1px_0_var(--line)]",
      )}
    >
      <IconButton
        size="sm"
        icon={ChevronRight}
        label={open ? "Hide the diff" : "Show the diff"}
        aria-expanded={open}
        className={cn(open && "*:rotate-90", current && "md:text-accent")}
        onClick={on.onToggle}
      />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-0.5 py-1.5">
        <h3 className="flex min-w-0">
          <Name text={file.path} className={cn("font-medium", current && "md:text-accent")} />
        </h3>
        {counts && <LineCounts {...counts} />}
        {since === "undone" ? <Badge>No longer changed</Badge> : <Kind file={file} />}
        {seen === "stale" && since !== "undone" && <Badge tone="accent">Changed since you saw it</Badge>}
        {!open && comments > 0 && <Badge icon={MessageSquare}>{plural(comments, "comment")}</Badge>}
      </div>
      {since !== "undone" && (
        <>
          {on.onComment && (
            <IconButton
              size="sm"
              icon={MessageSquarePlus}
              label="Comment on the file"
              onClick={on.onComment}
            />
          )}
          <Button
            size="sm"
            variant="ghost"
            role="checkbox"
            aria-checked={seen === "seen"}
            className="max-md:min-w-11"
            onClick={on.onSeen}
          >
            <span
              className={cn(
                "grid size-3.5 place-items-center rounded-sm border",
                seen === "seen" ? "border-accent-solid bg-accent-solid text-white" : "border-muted bg-canvas",
              )}
            >
              {seen === "seen" && <Check aria-hidden className="size-3" />}
            </span>
            Seen
          </Button>
        </>
      )}
    </div>
  );
}

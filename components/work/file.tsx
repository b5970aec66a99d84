import { EyeOff } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { Lines, ROW_HEIGHT } from "@/components/diff/lines";
import { useBackground } from "@/components/document/background";
import { revealName } from "@/components/document/reveal";
import { WhenNear } from "@/components/document/when-near";
import { Badge } from "@/components/ui/badge";
import { ErrorState } from "@/components/ui/states";
import type { FileChange, FileVersion } from "@/server/protocol/work/evidence";
import { UNREAD_LABELS } from "@/server/protocol/work/wording";
import { Name } from "./parts";

const HEADING_HEIGHT = 50;

const MODES: Record<FileVersion["mode"], string> = {
  "100644": "Plain file",
  "100755": "Executable",
  "120000": "Symbolic link",
  "160000": "Submodule",
};

function diffHeight(diff: string): number {
  let lines = 0;
  for (let at = diff.indexOf("\n"); at >= 0; at = diff.indexOf("\n", at + 1)) lines++;
  return lines * ROW_HEIGHT;
}

export const heightOf = ({ diff }: FileChange) => HEADING_HEIGHT + diffHeight(diff);

function modeText({ before, after }: FileChange): string | false {
  if (before && after && before.mode !== after.mode)
    return `${MODES[before.mode]}, now ${MODES[after.mode].toLowerCase()}`;
  return !!after && after.mode !== "100644" && MODES[after.mode];
}

type Props = { id: string; file: FileChange; now: boolean };

export function FileView({ id, file, now }: Props) {
  const { path, renamed_from, before, after, bytes, diff, unread, inherited } = file;
  const mode = modeText(file);
  return (
    <article aria-label={revealName(path)} className="mb-3 divide-y overflow-hidden rounded-lg border">
      <div className="flex min-h-9 flex-wrap items-center gap-x-2 gap-y-1 bg-panel px-3 py-1.5">
        <Name text={path} className="font-medium" />
        {renamed_from !== null && (
          <span className="min-w-0 text-muted text-xs">
            renamed from <Name text={renamed_from} />
          </span>
        )}
        {!before && <Badge tone="success">New</Badge>}
        {!after && <Badge tone="danger">Deleted</Badge>}
        {mode && <Badge>{mode}</Badge>}
        {inherited && <Badge>Unsigned work of an earlier run</Badge>}
        {unread && (
          <Badge tone="warning" icon={EyeOff}>
            Unread: {UNREAD_LABELS[unread]}
          </Badge>
        )}
        <span className="ml-auto text-muted text-xs tabular-nums">{prettyBytes(bytes)}</span>
      </div>
      {diff && (
        <WhenNear now={now} height={diffHeight(diff)}>
          {() => <Diff id={id} diff={diff} />}
        </WhenNear>
      )}
    </article>
  );
}

function Diff({ id, diff }: { id: string; diff: string }) {
  const { data, error, refetch } = useBackground(["hunks", id], (tasks) => tasks.listHunks(diff));
  if (data) return <Lines sections={data} layout="unified" className="rounded-none border-0" />;
  if (error) return <ErrorState error={error} retry={refetch} />;
  return <div role="status" aria-label="Loading" style={{ height: diffHeight(diff) }} />;
}

import {
  CircleCheck,
  CircleDashed,
  CircleSlash,
  CircleX,
  Copy,
  GitBranch,
  Hammer,
  Signature,
} from "lucide-react";
import Link from "next/link";
import { reveal } from "@/components/document/reveal";
import { authorName } from "@/components/run/looks";
import { Status, type StatusLook } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import type { RunSummary } from "@/server/features/runs/wire";
import { NO_CAVEAT, PROGRESS_LABELS, type Progress } from "@/server/protocol/run/progress";

const COLUMNS =
  "grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-2 gap-y-0.5 px-4 md:px-6 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)_7rem_12rem_5rem] lg:gap-x-4 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)_7rem_12rem_7rem_5rem]";

/** Green is for a signature alone, so that nothing else is taken for one at a glance. */
const LOOKS: Record<Progress, Omit<StatusLook, "label">> = {
  planning: { tone: "neutral", icon: CircleDashed },
  planned: { tone: "accent", icon: CircleCheck },
  not_approved: { tone: "neutral", icon: CircleX },
  building: { tone: "accent", icon: Hammer },
  signed: { tone: "success", icon: Signature },
  not_signed: { tone: "warning", icon: CircleSlash },
  imported: { tone: "neutral", icon: Copy },
};

export function RunsHeading() {
  return (
    <div
      aria-hidden
      className={`${COLUMNS} sticky top-0 h-8 border-b bg-panel text-muted text-xs max-lg:hidden`}
    >
      <span>Run</span>
      <span>Repository and branch</span>
      <span className="col-span-2">Progress</span>
      <span className="max-xl:hidden">Author</span>
      <span className="text-right">Updated</span>
    </div>
  );
}

export function RunRow({ run }: { run: RunSummary }) {
  const hasCaveat = run.progress === "signed" && run.progress_note !== NO_CAVEAT;
  const noteLook =
    run.status === "parked" ? "text-danger" : run.waiting_on === "person" ? "text-warning" : "text-muted";
  return (
    <li className="border-b">
      <Link
        href={`/runs/${run.id}`}
        prefetch={false}
        className={`${COLUMNS} py-2.5 -outline-offset-2 hover:bg-panel lg:py-1.5`}
      >
        <span className="flex min-w-0 items-baseline gap-2 max-lg:col-span-3">
          <span className="truncate font-medium">{run.title}</span>
          {run.owner && (
            <span className="max-w-2/5 shrink-0 truncate text-muted text-xs">{run.owner.name}</span>
          )}
        </span>
        <Place run={run} />
        <Status
          {...LOOKS[run.progress]}
          {...(hasCaveat && { tone: "warning" })}
          label={PROGRESS_LABELS[run.progress]}
        />
        <span title={run.progress_note} className={`truncate ${noteLook}`}>
          {run.progress_note}
        </span>
        <span className="truncate text-muted max-xl:hidden">{authorName(run)}</span>
        <Time plain at={run.updated_at} className="text-right text-muted text-xs" />
      </Link>
    </li>
  );
}

/** The last two parts of a remote or a folder tell most apart. */
function Place({ run: { repository_name: name, branch } }: { run: RunSummary }) {
  return (
    <span
      title={name ? reveal(branch ? `${name}, branch ${branch}` : name) : undefined}
      className="flex min-w-0 items-center gap-2 text-muted max-lg:col-span-3 max-lg:empty:hidden"
    >
      {name && (
        <span className={branch ? "max-w-3/5 shrink-0 truncate" : "truncate"}>
          {reveal(name.split(/[/\\]/).filter(Boolean).slice(-2).join("/") || name)}
        </span>
      )}
      {branch && (
        <span className="flex min-w-0 items-center gap-1">
          <GitBranch aria-hidden className="size-3 shrink-0" />
          <span className="truncate">{reveal(branch)}</span>
        </span>
      )}
    </span>
  );
}

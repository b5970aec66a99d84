import { Bot, CircleDot, CircleX } from "lucide-react";
import { STATUSES } from "@/components/trace/looks";
import { Status } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import type { TraceRow } from "@/server/features/traces/wire";
import { plural } from "@/server/protocol/text";
import { type Counts, TraceStatus } from "@/server/protocol/trace/records";

const number = (count = 0) => count.toLocaleString("en");

export function countsText(counts: Counts): string {
  const parts = TraceStatus.options.flatMap((status) =>
    counts[status] ? `${number(counts[status])} ${STATUSES[status].label.toLowerCase()}` : [],
  );
  if (counts.needs_person) parts.push(`${number(counts.needs_person)} waiting for a person`);
  return parts.join(", ");
}

/** Work that was set aside is no longer part of what has to be done, and what was only recorded has no verdict. */
function standing({ total = 0, abandoned = 0, superseded = 0, recorded = 0 }: Counts): number {
  return total - abandoned - superseded - recorded;
}

export function Progress({ counts, className }: { counts: Counts; className?: string }) {
  const share = (count = 0) => ({ width: `${(100 * count) / (standing(counts) || 1)}%` });
  return (
    <span
      aria-hidden
      className={cn("flex h-1 shrink-0 overflow-hidden rounded-full bg-line-strong", className)}
    >
      <span className="bg-success" style={share(counts.accepted)} />
      <span className="bg-danger" style={share(counts.failed)} />
    </span>
  );
}

/** What lies below a trace: how much is accepted, and what needs attention. */
export function RolledUp({ counts }: { counts: Counts }) {
  if (!counts.total) return null;
  const text = `Below it: ${countsText(counts)}`;
  return (
    <span
      role="img"
      aria-label={text}
      title={text}
      className="flex shrink-0 items-center gap-2 text-muted text-xs tabular-nums"
    >
      {counts.needs_person && (
        <Status tone="warning" icon={CircleDot} label={number(counts.needs_person)} className="gap-0.5" />
      )}
      {counts.failed && (
        <Status tone="danger" icon={CircleX} label={number(counts.failed)} className="gap-0.5" />
      )}
      {counts.recorded && (
        <Status {...STATUSES.recorded} label={number(counts.recorded)} className="gap-0.5" />
      )}
      {counts.recorded !== counts.total && (
        <>
          <span>{`${number(counts.accepted)}/${number(standing(counts))}`}</span>
          <Progress counts={counts} className="@max-lg:hidden w-8" />
        </>
      )}
    </span>
  );
}

/** Marks a coding agent's sub-agent, with the size of its last change. */
export function SubAgentMark({ trace: { sub_agent } }: { trace: TraceRow }) {
  if (!sub_agent) return null;
  const files = sub_agent.changes.at(-1)?.files;
  const text = files ? `A sub-agent that changed ${plural(files, "file")}` : "A sub-agent";
  return (
    <span
      role="img"
      aria-label={text}
      title={text}
      className="flex shrink-0 items-center gap-1 text-muted text-xs"
    >
      <Bot aria-hidden className="size-3.5" />
      {files && plural(files, "file")}
    </span>
  );
}

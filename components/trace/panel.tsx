import { ChevronRight, SearchX } from "lucide-react";
import { lazy, type ReactNode } from "react";
import { requestErrorOf } from "@/components/api/errors";
import { reveal } from "@/components/document/reveal";
import { RunItemHeader } from "@/components/escalation/item-header";
import { AttentionNotice } from "@/components/run/attention";
import { authorName } from "@/components/run/looks";
import { pastSequence, useTreeView } from "@/components/tree/address";
import { useTrace } from "@/components/tree/live";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { CopyButton } from "@/components/ui/copy";
import { Facts } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { FLOWING, Tabs } from "@/components/ui/tabs";
import { OtherAttemptNotice } from "@/components/work/other-attempt";
import { useSubAgentReading, useWork } from "@/components/work/reading";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";
import { BriefTab } from "./brief";
import { hasOpenReport } from "./choices";
import { DocumentsTab } from "./documents";
import { HistoryTab } from "./history";
import { STATUSES } from "./looks";
import { ResultTab } from "./result";
import { isObservedRoot, mayDecide } from "./rights";
import { TaskBar } from "./task-bar";

const SubAgentResult = lazy(() => import("@/components/work/sub-agent-result"));

type Props = {
  run: RunView;
  traceId: string;
  onSelect: (id: string) => void;
  /** It has the pane to itself, as in the inbox: its title heads the page and its decisions are at the foot. */
  alone?: boolean;
  onDecided?: () => void;
  /** Goes under the title. */
  children?: ReactNode;
};

/** Everything about one trace, and what a person can do to it. */
export function TracePanel({ traceId, ...props }: Props) {
  const query = useTrace(traceId);
  if (requestErrorOf(query.error)?.code === "not_found" || (query.data && query.data.run_id !== props.run.id))
    return (
      <EmptyState icon={SearchX} title="No such task">
        This run has no task with that id. Choose one from the tree.
      </EmptyState>
    );
  return <Loaded query={query}>{(trace) => <Panel key={trace.id} trace={trace} {...props} />}</Loaded>;
}

type PanelProps = Omit<Props, "traceId"> & { trace: TraceView };

function Panel(props: PanelProps) {
  const { run, trace, onSelect, alone = false, onDecided } = props;
  const [view, setView] = useTreeView();
  const { task_brief_version: version } = trace;
  const work = useWork(trace.parent_trace_id ? undefined : run).data;
  const root = { rootContract: work?.contract, observed: isObservedRoot(run, trace) };
  const reading = useSubAgentReading(run, trace);
  const result = trace.sub_agent ? (
    <SubAgentResult trace={trace} reading={reading} mayDecide={mayDecide(run) && hasOpenReport(trace)} />
  ) : (
    <ResultTab {...root} trace={trace} onSelect={onSelect} />
  );
  const tabs = [
    { id: "result", label: "Result", content: result, flows: !!trace.sub_agent },
    { id: "brief", label: version > 1 ? `Brief v${version}` : "Brief", content: <BriefTab trace={trace} /> },
    { id: "history", label: "History", content: <HistoryTab {...root} trace={trace} /> },
    ...(trace.sub_agent
      ? []
      : [{ id: "documents", label: "Documents", content: <DocumentsTab traceId={trace.id} /> }]),
  ];
  const part = tabs.find(({ id }) => id === view.part)?.id ?? "result";
  // A change is long, so its decisions stay in view at the foot.
  const atFoot = alone || !!trace.sub_agent;
  const unread = reading.shown !== undefined && (reading.shown !== reading.latest || !reading.evidence.data);
  const notice = reading.shown !== reading.latest && <OtherAttemptNotice reading={reading} />;
  const bar = <TaskBar {...{ run, trace, alone, atFoot, unread, notice, onDecided }} />;
  return (
    <section aria-label="Task" data-trace-panel={trace.id} className="flex min-h-0 flex-1 flex-col">
      <div
        className={cn(
          "flex min-h-0 flex-1 flex-col",
          alone && "max-md:overflow-y-auto",
          trace.sub_agent && part === "result" && FLOWING,
        )}
      >
        <Header {...props} at={pastSequence(view.at, run)} />
        {!atFoot && bar}
        <Tabs
          label="Parts of the task"
          tabs={tabs}
          value={part}
          onChange={(id) => setView({ part: id === "result" ? null : id })}
        />
      </div>
      {atFoot && bar}
    </section>
  );
}

const MOST_CRUMBS = 3;

function Header({ run, trace, at, alone, onSelect, children }: PanelProps & { at: number | undefined }) {
  const { attention, ancestors } = trace;
  const Title = alone ? "h1" : "h2";
  const agent = authorName(trace);
  const child = attention?.child_trace_id !== trace.id && attention?.child_trace_id;
  const then = at && trace.timeline.findLast(({ sequence }) => sequence <= at)?.status;
  return (
    <div className="flex shrink-0 flex-col gap-1.5 px-4 pt-3 pb-1 md:px-6">
      {ancestors.length > 0 && (
        <nav aria-label="Parents" className="flex items-center gap-1 text-muted text-xs">
          {ancestors.length > MOST_CRUMBS && (
            <span className="shrink-0">{ancestors.length - MOST_CRUMBS} more …</span>
          )}
          {ancestors.slice(-MOST_CRUMBS).map(({ id, title }) => (
            <span key={id} className="flex min-w-0 items-center gap-1">
              <button
                type="button"
                title={title}
                className="truncate rounded-sm hover:text-ink hover:underline"
                onClick={() => onSelect(id)}
              >
                {reveal(title)}
              </button>
              <ChevronRight aria-hidden className="size-3 shrink-0" />
            </span>
          ))}
        </nav>
      )}
      <div className="flex items-start justify-between gap-2">
        <Title
          className={cn(
            "wrap-anywhere line-clamp-3 font-medium text-base tracking-tight md:line-clamp-2",
            alone && "md:text-xl",
          )}
        >
          {reveal(trace.title)}
        </Title>
        <span className="-my-1 -mr-2 max-md:-my-2.5">
          <CopyButton
            label="Copy a link to this task"
            text={() => `${location.origin}/runs/${trace.run_id}?trace=${trace.id}`}
          />
        </span>
      </div>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <StatusBadge {...STATUSES[trace.status]} />
        {at && (
          <Badge tone="accent" title="This panel shows the task as it is now.">
            At event {at}: {then ? STATUSES[then].label.toLowerCase() : "not yet begun"}
          </Badge>
        )}
        <Facts>
          {!trace.parent_trace_id && <span>The root</span>}
          {trace.sub_agent && <span>Sub-agent</span>}
          <span>Attempt {trace.attempt}</span>
          {alone && run.owner && <span>{`${run.owner.name}'s agent`}</span>}
          {agent && <span>{reveal(agent)}</span>}
          {trace.goal_id && <span>Goal {reveal(trace.goal_id)}</span>}
          {trace.external_id && !trace.sub_agent && (
            <span className="font-mono">{reveal(trace.external_id)}</span>
          )}
        </Facts>
      </div>
      {attention && (
        <AttentionNotice
          {...attention}
          action={
            child && (
              <Button size="sm" onClick={() => onSelect(child)}>
                Open the child
              </Button>
            )
          }
        />
      )}
      {children}
      {attention && !alone && <RunItemHeader run={run} traceId={trace.id} />}
    </div>
  );
}

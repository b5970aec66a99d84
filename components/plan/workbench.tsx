import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { requestErrorOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { runTabs, useHasDocuments } from "@/components/run/tabs";
import { MissingRun } from "@/components/settings/missing-run";
import { useCommands } from "@/components/shell/commands";
import { cn } from "@/components/ui/cn";
import { ErrorState, Loading } from "@/components/ui/states";
import { FLOWING, Tabs } from "@/components/ui/tabs";
import { FRESH_WORK_VIEW } from "@/components/work/address";
import { useWork, useWorkReading } from "@/components/work/reading";
import type { RunView } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import { ChangesTab } from "./changes-tab";
import { Commenter } from "./commenter";
import { revisionWithin, useView, WorkbenchContext } from "./context";
import { DecisionBar } from "./decision-bar";
import { DisagreementTab } from "./disagreement-tab";
import { FilesTab } from "./files-tab";
import { LedgerTab } from "./ledger-tab";
import { openFindings } from "./looks";
import { stepThroughNotes } from "./notes";
import { PlanTab } from "./plan-tab";
import { useReading } from "./reading";

type Props = {
  header: (run: RunView) => ReactNode;

  onDecided: (result: RunView) => void;
  /** The person has signed the work, or sent it back. */
  onVerdict?: () => void;
};

/** Everything needed to judge one run. The inbox and the run's page both show it. */
export function Workbench({ runId, ...props }: Props & { runId: string }) {
  const query = useQuery(useTRPC().runs.get.queryOptions({ id: runId }, { refetchOnMount: "always" }));
  const documents = useHasDocuments(query.data);
  const work = useWork(query.data);
  if (requestErrorOf(query.error)?.code === "not_found") return <MissingRun runId={runId} />;
  // A remembered copy may be old, and the first that is shown is the one that a decision will name.
  const ready =
    query.isFetchedAfterMount &&
    (documents.isFetched || !documents.isLoading) &&
    (work.isFetchedAfterMount || !work.isFetching);
  if (query.data && ready)
    return (
      <LoadedWorkbench
        key={runId}
        run={query.data}
        work={work.data}
        hasDocuments={!!documents.data}
        {...props}
      />
    );
  return query.error ? <ErrorState error={query.error} retry={query.refetch} /> : <Loading />;
}

function LoadedWorkbench({
  run,
  work,
  hasDocuments,
  header,
  onDecided,
  onVerdict,
}: Props & { run: RunView; work: WorkView | undefined; hasDocuments: boolean }) {
  const reading = useReading(run);
  const [view, setView] = useView();
  const { revision } = reading.seen;
  const record = run.revisions[revisionWithin(view.rev, revision) - 1];
  const open = openFindings(run.findings).length;
  const disputed = run.status === "parked" && run.findings.length > 0 && run.approved_revision === null;

  const planTabs = [
    disputed && { id: "disagreement", label: "Disagreement", count: open, content: <DisagreementTab /> },
    { id: "plan", label: revision > 0 ? "Plan" : "Goal", content: <PlanTab /> },
    revision > 1 && { id: "changes", label: "Changes", content: <ChangesTab /> },
    run.scope !== "tasks" && {
      id: "review",
      label: "Review",
      count: disputed ? 0 : open,
      content: <LedgerTab />,
    },
    !!record?.attachments.length && {
      id: "files",
      label: "Files",
      count: record.attachments.length,
      content: <FilesTab record={record} />,
    },
  ].filter((tab) => tab !== false);
  const { tabs, opening: suited } = runTabs(run, planTabs, hasDocuments, work);
  // The opening tab is chosen once, so that a run which parks does not take the page from its reader.
  const [opening] = useState(suited);
  const tab = [view.tab, opening].find((id) => tabs.some((other) => other.id === id)) ?? "plan";
  const workReading = useWorkReading(run, work, tab === "work");
  const show = (id: string) => setView({ ...FRESH_WORK_VIEW, tab: id, finding: null });

  useCommands("Plan", [
    ...tabs
      .slice(0, 9)
      .map(({ id, label }, index) => ({ label: `Show ${label}`, keys: `${index + 1}`, run: () => show(id) })),
    { label: "Next finding or comment", keys: "n", run: () => stepThroughNotes(1) },
    { label: "Previous finding or comment", keys: "p", run: () => stepThroughNotes(-1) },
  ]);

  return (
    <WorkbenchContext value={{ run, reading, workReading }}>
      <div className={cn("flex min-h-0 flex-1 flex-col max-md:overflow-y-auto", tab === "work" && FLOWING)}>
        {header(run)}
        <Tabs label="Parts of the run" tabs={tabs} value={tab} onChange={show} />
      </div>
      <DecisionBar tab={tab} onDecided={onDecided} onVerdict={onVerdict} />
      {run.allowed_decisions.length > 0 && revision > 0 && planTabs.some((each) => each.id === tab) && (
        <Commenter />
      )}
    </WorkbenchContext>
  );
}

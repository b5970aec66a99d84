import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "@/components/document/prose";
import { Badge, Status, StatusBadge, type StatusLook, TONE_FILL, TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Column } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { RunView } from "@/server/features/runs/wire";
import type { Decision, Round } from "@/server/protocol/run/records";
import { standingAfter } from "@/server/protocol/run/state";
import { PlanComment } from "./comments";
import { useWorkbench } from "./context";
import { ExchangeFacts } from "./exchange";
import { FindingCard } from "./finding-card";
import { decisionLook, FINDING_STATES, verdictLook } from "./looks";

/** Rounds, people's decisions and late verdicts, newest first. */
export function LedgerTab() {
  const { run } = useWorkbench();
  const entries = [
    ...run.rounds.map((round) => ({
      at: round.created_at,
      view: <RoundEntry key={`round ${round.round_index}`} round={round} />,
    })),
    ...run.decisions.map((decision) => ({
      at: decision.created_at,
      view: <DecisionEntry key={`decision ${decision.created_at}`} decision={decision} />,
    })),
    ...run.late_verdicts.map((late) => ({
      at: late.created_at,
      view: <LateEntry key={`late ${late.created_at}`} late={late} />,
    })),
  ].sort((left, right) => right.at.localeCompare(left.at));

  if (entries.length === 0 && run.approved_in)
    return (
      <EmptyState icon={ListChecks} title="Reviewed in another run">
        This run took over the plan with its approval.
      </EmptyState>
    );
  if (entries.length === 0)
    return (
      <EmptyState icon={ListChecks} title="No review yet">
        {run.waiting_on === "model"
          ? "The reviewer is reading the plan."
          : "Verdicts, findings and decisions are listed here."}
      </EmptyState>
    );
  return (
    <Column className="max-w-5xl gap-4">
      {run.findings.length > 0 && (
        <p className="flex gap-4">
          {Object.entries(FINDING_STATES).map(([status, look]) => {
            const count = run.findings.filter((finding) => finding.status === status).length;
            return <Status key={status} {...look} label={`${count} ${status}`} />;
          })}
        </p>
      )}
      <ol>{entries.map(({ view }) => view)}</ol>
    </Column>
  );
}

type EntryProps = { title: string; look: StatusLook; revision: number; at: string; children: ReactNode };

function Entry({ title, look: { icon: Icon, tone, label }, revision, at, children }: EntryProps) {
  return (
    <li
      aria-label={title}
      className="relative ml-3 flex flex-col gap-2 border-l pb-7 pl-5 last:border-transparent md:pl-6"
    >
      <span
        className={cn(
          "absolute -left-3 grid size-6 place-items-center rounded-full ring-4 ring-canvas",
          TONE_FILL[tone],
          TONE_TEXT[tone],
        )}
      >
        <Icon aria-hidden className="size-3.5" />
      </span>
      <div className="flex min-h-6 flex-wrap items-center gap-x-2">
        <h2 className="font-medium">{title}</h2>
        <span className={TONE_TEXT[tone]}>{label}</span>
        <span className="text-muted text-xs">
          {revision > 0 && `revision ${revision} · `}
          <Time at={at} />
        </span>
      </div>
      {children}
    </li>
  );
}

function RoundEntry({ round }: { round: Round }) {
  const { run } = useWorkbench();
  const { findings } = run;
  const earlier = findings.flatMap((finding) => {
    const status = standingAfter(finding, round);
    return status ? { finding, status } : [];
  });
  return (
    <Entry
      title={`Round ${round.round_index}`}
      look={verdictLook(round.verdict)}
      revision={round.revision}
      at={round.created_at}
    >
      {round.summary && <Prose text={round.summary} />}
      <ExchangeFacts exchange={round} about={{ run: run.id }} />
      {earlier.length > 0 && (
        <ul aria-label="Earlier findings" className="divide-y rounded-lg border">
          {earlier.map(({ finding, status }) => (
            <li key={finding.id} className="flex h-8 items-center gap-2 px-3">
              <span className="font-mono text-muted text-xs">{finding.id}</span>
              <span className="flex-1 truncate">{finding.title}</span>
              <StatusBadge {...FINDING_STATES[status]} {...(status === "open" && { label: "Still open" })} />
            </li>
          ))}
        </ul>
      )}
      {findings
        .filter((finding) => finding.round_index === round.round_index)
        .map((finding) => (
          <FindingCard key={finding.id} finding={finding} />
        ))}
    </Entry>
  );
}

function DecisionEntry({ decision }: { decision: Decision }) {
  const { findings } = useWorkbench().run;
  // A request for changes turns its reason and each comment into a finding.
  const written = new Set([decision.reason, ...decision.comments.map(({ text }) => text)]);
  const raised = findings.filter(
    ({ origin, revision, detail }) =>
      decision.decision === "request_changes" &&
      origin === "person" &&
      revision === decision.revision &&
      written.has(detail),
  );
  return (
    <Entry
      title={decision.by.name}
      look={decisionLook(decision)}
      revision={decision.revision}
      at={decision.created_at}
    >
      {raised.map((finding) => (
        <FindingCard key={finding.id} finding={finding} />
      ))}
      {raised.length === 0 && decision.reason && <Prose text={decision.reason} />}
      {raised.length === 0 &&
        decision.comments.map((comment) => (
          <PlanComment key={comment.text + comment.quote} comment={comment} by={decision.by.name} />
        ))}
    </Entry>
  );
}

function LateEntry({ late }: { late: RunView["late_verdicts"][number] }) {
  const { run } = useWorkbench();
  return (
    <Entry
      title="Late verdict"
      look={{ ...verdictLook(late.verdict), tone: "neutral" }}
      revision={late.revision}
      at={late.created_at}
    >
      <p className="text-muted">
        <Badge>No effect</Badge> It came after the run had moved on, and spent no round.
      </p>
      <ExchangeFacts exchange={late} about={{ run: run.id }} />
    </Entry>
  );
}

import { Bot, Undo2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { countsText, Progress } from "@/components/tree/counts";
import { Status } from "@/components/ui/badge";
import { Column, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { NextAction, TraceView } from "@/server/features/traces/wire";
import { headline, plural } from "@/server/protocol/text";
import { isOpen } from "@/server/protocol/trace/state";
import { ReviewView } from "./history";
import { useHistory } from "./history-query";
import { VALIDATIONS } from "./looks";
import { Texts } from "./parts";
import { ReportView, type RootProps } from "./report";
import { Checks } from "./validation";

type Props = { trace: TraceView; onSelect: (id: string) => void };

/** Where the trace stands: what is owed, and its current report against its brief. */
export const ResultTab = memo(function ResultTab({
  trace,
  onSelect,
  rootContract,
  observed,
}: Props & RootProps) {
  const { id, task_report: report, task_report_validation: validation, feedback } = trace;
  const contract = trace.task_brief ?? rootContract ?? trace.anchor;
  const byPerson = validation?.validated_by.kind === "person";
  const history = useHistory(id, !!report && (byPerson || !isOpen(trace))).data;
  const past = history?.reports.at(-1);
  const overruled = byPerson && past?.attempt === trace.attempt ? past.overruled : [];
  const review = !isOpen(trace) && history?.reviews.findLast(({ attempt }) => attempt === trace.attempt);
  const working = trace.status === "running";
  const next = (isOpen(trace) || trace.status === "revision_requested") && (
    <Notice icon={Bot}>
      <span className="text-muted">What its agent is told to do next</span>
      <Prose text={trace.next} />
    </Notice>
  );

  return (
    <Column className="gap-5 md:py-4">
      {working && next}
      {feedback && working && (
        <Notice tone="warning" icon={Undo2} title="The last report came back.">
          <Prose text={feedback.reason} />
          <Texts items={feedback.issues.filter((issue) => issue !== feedback.reason)} />
        </Notice>
      )}
      <Owed trace={trace} onSelect={onSelect} />
      {review && <ReviewView review={review} />}
      {report && !working ? (
        <ReportView
          traceId={id}
          id={`${id}:report:${trace.attempt}`}
          report={report}
          contract={contract}
          observed={observed}
          results={validation ? [...overruled, validation] : []}
        />
      ) : (
        contract && (
          <Section title="What its report must show">
            <Checks contract={contract} results={[]} />
          </Section>
        )
      )}
      <DescendantsSection trace={trace} />
      {!working && next}
    </Column>
  );
});

export function DescendantsSection({ trace: { descendants } }: { trace: TraceView }) {
  if (!descendants.total) return null;
  return (
    <Section title="Tasks below it" count={descendants.total}>
      <Progress counts={descendants} className="h-1.5" />
      <p className="text-muted">{countsText(descendants)}.</p>
    </Section>
  );
}

function actionText({ kind, task_brief, replans }: NextAction): string {
  if (kind === "replan") return `Replan, after ${plural(replans.length, "task")} set aside`;
  if (kind === "delegate") return `Hand out “${headline(task_brief?.objective ?? "")}”`;
  return task_brief
    ? `Resume “${headline(task_brief.objective)}” with its new brief`
    : "Resume a task that was sent back";
}

function Owed({ trace, onSelect }: Props) {
  const { pending_reviews: reviews, next_actions: actions } = trace;
  const line = (key: string, child: string | null | undefined, text: string, end?: ReactNode) => (
    <li key={key}>
      <button
        type="button"
        disabled={!child}
        onClick={() => child && onSelect(child)}
        className="flex h-11 w-full items-center gap-3 px-3 text-left -outline-offset-2 enabled:hover:bg-hover md:h-8"
      >
        <span className="flex-1 truncate">{reveal(text)}</span>
        {end}
      </button>
    </li>
  );
  const list = "divide-y overflow-hidden rounded-lg border";
  return (
    <>
      {reviews.length > 0 && (
        <Section title="Reports to review" count={trace.children.awaiting_review}>
          <ul className={list}>
            {reviews.map(({ child_trace_id: child, task_report, validation_result }) =>
              line(
                child,
                child,
                headline(task_report.summary),
                <Status
                  {...VALIDATIONS[validation_result.outcome]}
                  className="shrink-0 text-muted text-xs"
                />,
              ),
            )}
          </ul>
        </Section>
      )}
      {actions.length > 0 && (
        <Section title="Next actions">
          <ul className={list}>
            {actions.map((action) =>
              line(action.id, action.child_trace_id ?? action.replans[0]?.child_trace_id, actionText(action)),
            )}
          </ul>
        </Section>
      )}
    </>
  );
}

import { History } from "lucide-react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { Status, StatusBadge } from "@/components/ui/badge";
import { Fold } from "@/components/ui/fold";
import { Column, Facts, Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import type { PastReview, TraceView } from "@/server/features/traces/wire";
import { EFFECTS } from "@/server/protocol/trace/decisions";
import { BriefView } from "./brief";
import { useHistory } from "./history-query";
import { RETRY_FROM, STATUSES, VALIDATIONS } from "./looks";
import { ReportView, type RootProps } from "./report";

/** Every report of the trace, newest first, each against the brief that it answered. */
export function HistoryTab({ trace, rootContract, observed }: { trace: TraceView } & RootProps) {
  return (
    <Loaded query={useHistory(trace.id)}>
      {({ briefs, reports, reviews }) =>
        reports.length === 0 ? (
          <EmptyState icon={History} title="No report yet">
            Each attempt's report appears here, with its validation and review.
          </EmptyState>
        ) : (
          <Column className="gap-2">
            {reports
              .toReversed()
              .map(({ attempt, report, validation, overruled, submitted_at_sequence: sequence }) => {
                const brief = briefs.findLast(
                  ({ effective_at_sequence }) => effective_at_sequence <= sequence,
                );
                const review = reviews.findLast((each) => each.attempt === attempt);
                const summary = (
                  <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
                    <strong>Attempt {attempt}</strong>
                    {validation && <Status {...VALIDATIONS[validation.outcome]} className="text-xs" />}
                    {review && <Status {...STATUSES[EFFECTS[review.decision].status]} className="text-xs" />}
                    <Facts className="ml-auto">
                      {brief && <span>Brief version {brief.version}</span>}
                      <span>Event {sequence}</span>
                    </Facts>
                  </span>
                );
                // The newest report is on the Result tab, so what the reader comes here for is the one before it.
                const open = sequence === reports.slice(-2)[0]?.submitted_at_sequence;
                return (
                  <Fold key={sequence} summary={summary} open={open}>
                    {review && <ReviewView review={review} />}
                    <ReportView
                      traceId={trace.id}
                      id={`${trace.id}:report:${attempt}`}
                      report={report}
                      contract={brief?.task_brief ?? rootContract ?? trace.anchor}
                      observed={
                        observed || !!trace.sub_agent?.changes.some((change) => change.attempt === attempt)
                      }
                      bySubAgent={!!trace.sub_agent}
                      results={validation ? [...overruled, validation] : overruled}
                    />
                  </Fold>
                );
              })}
          </Column>
        )
      }
    </Loaded>
  );
}

export function ReviewView({ review }: { review: PastReview }) {
  const { label, status } = EFFECTS[review.decision];
  const task = review.approved_next_task;
  return (
    <Section title="Review">
      <div className="flex flex-wrap items-center gap-2">
        <StatusBadge {...STATUSES[status]} label={label} />
        <Facts>
          <span>By {reveal(review.reviewed_by.name)}</span>
          {review.retry_from && <span>What went wrong: {RETRY_FROM[review.retry_from].toLowerCase()}</span>}
        </Facts>
      </div>
      <Prose text={review.reason} />
      {task && (
        <Fold summary={review.decision === "REVISE_CHILD" ? "The revised brief" : "The next brief"}>
          <BriefView id={`${review.child_trace_id}:next@${review.reviewed_at_sequence}`} brief={task} />
        </Fold>
      )}
    </Section>
  );
}

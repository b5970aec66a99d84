import { Prose } from "@/components/document/prose";
import { ReviewView } from "@/components/trace/history";
import { useHistory } from "@/components/trace/history-query";
import { STATUSES } from "@/components/trace/looks";
import { DescendantsSection } from "@/components/trace/result";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { TraceView } from "@/server/features/traces/wire";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { NO_CONTRACT } from "@/server/protocol/work/contract";
import { Change } from "./change/change";
import { Checklist } from "./checklist";
import { OtherDrafts, SentComments } from "./comments/sections";
import { itemsOf, lastItemised } from "./items";
import { AttemptSelect } from "./other-attempt";
import { Overview } from "./overview";
import { WorkColumn } from "./parts";
import type { AttemptReading } from "./reading";
import { AttemptScope } from "./scope";
import { Claim, Pair, Signs, VerdictSection } from "./sections";

type Props = { trace: TraceView; reading: AttemptReading; mayDecide: boolean };

/** A sub-agent's brief, its last message and its own change. */
export default function SubAgentResult({ trace, reading, mayDecide }: Props) {
  const { id, sub_agent, task_brief: brief, task_report: report, status } = trace;
  const { shown, latest, attempts } = reading;
  const review = useHistory(id).data?.reviews.findLast(({ attempt }) => attempt === (shown ?? trace.attempt));
  const itemsIn = (results: ValidationResult[]) =>
    lastItemised(results) ? itemsOf(brief ?? NO_CONTRACT, results) : [];
  const asked = (
    <Section title="What was asked">
      {sub_agent?.brief_known && brief ? (
        <Prose text={brief.objective} className="flex-1 rounded-lg border px-3 py-2" />
      ) : (
        <Notice title="Its brief is not known.">This coding agent does not show it to hooks.</Notice>
      )}
    </Section>
  );
  return (
    <WorkColumn>
      {status === "running" && (
        <Notice tone="accent" icon={STATUSES.running.icon} title="It is at work.">
          Its last message and its change appear here when it ends.
        </Notice>
      )}
      {status === "recorded" && (
        <Notice icon={STATUSES.recorded.icon} title="Recorded, and not judged.">
          {sub_agent?.recorded}
        </Notice>
      )}
      {status !== "running" && report?.outcome === "failed" && (
        <Notice tone="warning" title="It left no last message.">
          <Prose text={report.summary} />
        </Notice>
      )}
      {shown === undefined ? (
        <>
          {asked}
          {report?.outcome === "satisfied" && (
            <Claim id={`${id}:${trace.attempt}`} report={report} title="Its last message" />
          )}
          <DescendantsSection trace={trace} />
        </>
      ) : (
        <>
          {(attempts.length > 1 || latest !== trace.attempt) && (
            <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-muted text-xs">
              <AttemptSelect reading={reading} />
              {latest !== trace.attempt && `Its last change is that of attempt ${latest}.`}
            </div>
          )}
          <AttemptScope reading={reading} mayDecide={mayDecide && latest === trace.attempt}>
            {({ attempt, claimed, validations, observed }) => (
              <>
                <Overview observed={observed} items={itemsIn(validations)} />
                <Pair>
                  {asked}
                  {claimed && <Claim id={`${id}:${attempt}`} report={claimed} title="Its last message" />}
                </Pair>
                <VerdictSection />
                {review && <ReviewView review={review} />}
                <SentComments />
                <OtherDrafts />
                {lastItemised(validations) && <Checklist linked items={itemsIn(validations)} />}
                <Signs signs={observed.signs} />
                <DescendantsSection trace={trace} />
                <Change attempts={attempts} />
              </>
            )}
          </AttemptScope>
        </>
      )}
    </WorkColumn>
  );
}

import { reveal } from "@/components/document/reveal";
import { CLAIMS } from "@/components/trace/looks";
import { ReportBody } from "@/components/trace/report";
import { Verdicts } from "@/components/trace/validation";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { EvidenceView, WorkView } from "@/server/features/work/wire";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { Sign } from "@/server/protocol/work/evidence";
import { Change } from "./change";
import { Checklist } from "./checklist";
import { Checks } from "./checks";
import { Claimed, List, Name, Observed } from "./parts";

/** One attempt: what was made of it, then what was observed and what was claimed. */
export function AttemptView({ work, evidence }: { work: WorkView; evidence: EvidenceView }) {
  const { observed, claimed, validations } = evidence;
  const id = `${work.id}:${evidence.attempt}`;
  // Countersign's own issues are the checks' output, which has its place below.
  const verdicts = validations.map((result) =>
    result.validated_by.kind === "system" ? { ...result, issues: [], retry_from: null } : result,
  );
  const checks = <Checks work={work} results={observed.checks} />;
  const checksLead = observed.checks.some(({ outcome }) => outcome !== "passed");
  return (
    <>
      {validations.length > 0 && (
        <Section title="Verdict">
          <div className="flex flex-col gap-4">
            <Verdicts traceId={work.run.root_trace_id} results={verdicts} />
          </div>
        </Section>
      )}
      {checksLead && checks}
      <Checklist work={work} results={validations} />
      {!checksLead && checks}
      {observed.signs.length > 0 && <Signs signs={observed.signs} />}
      {claimed && <Claim id={id} report={claimed} />}
      <Change id={id} evidence={observed} />
    </>
  );
}

function Signs({ signs }: { signs: Sign[] }) {
  return (
    <Section title="Signs to look at" count={signs.length} action={<Observed />}>
      <Notice tone="warning">
        <List of={signs}>
          {({ path, detail }) => (
            <>
              {path !== null && (
                <>
                  <Name text={path} className="font-medium" />:{" "}
                </>
              )}
              {reveal(detail)}
            </>
          )}
        </List>
      </Notice>
    </Section>
  );
}

type ClaimProps = { id: string; report: TaskReport; title?: string };

export function Claim({ id, report, title = "The agent's report" }: ClaimProps) {
  return (
    <Section title={title} action={<Claimed />}>
      <div className="flex flex-col gap-2 rounded-lg border border-dashed border-line-strong px-3 py-2">
        <p className="text-muted text-xs">{CLAIMS[report.outcome]}</p>
        <ReportBody id={`${id}:claim`} report={report} />
      </div>
    </Section>
  );
}

import type { ReactNode } from "react";
import { reveal } from "@/components/document/reveal";
import { ReportBody } from "@/components/trace/report";
import { Verdicts } from "@/components/trace/validation";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Sign } from "@/server/protocol/work/evidence";
import { commentText, wholeFile } from "@/server/protocol/work/place";
import { unmetIssues } from "@/server/protocol/work/wording";
import type { PERSONS_VERDICTS } from "./looks";
import { Claimed, List, Observed } from "./parts";
import { PlaceLink } from "./place-link";
import { useScope } from "./scope";

// The parts of an attempt that a run and a sub-agent share.

/** Two short sections side by side, where there is room. */
export function Pair({ children }: { children: ReactNode }) {
  return (
    <div className="grid @3xl:auto-cols-fr @3xl:grid-flow-col gap-x-6 gap-y-5 *:@container">{children}</div>
  );
}

/** A verdict's issues repeat the checks' output, the unmet items and the comments, which have their own places here. */
function withoutRepeats(result: ValidationResult): ValidationResult {
  const { validated_by, criteria, constraints, comments = [] } = result;
  if (validated_by.kind === "system" && criteria.length === 0)
    return { ...result, issues: [], retry_from: null };
  const shown = new Set([...unmetIssues(criteria, constraints), ...comments.map(commentText)]);
  return { ...result, issues: result.issues.filter((issue) => !shown.has(issue)), retry_from: null };
}

export function VerdictSection({ personsLooks }: { personsLooks?: typeof PERSONS_VERDICTS }) {
  const { traceId, evidence } = useScope();
  if (evidence.validations.length === 0) return null;
  return (
    <Section title="Verdict">
      <div className="flex flex-col gap-4">
        <Verdicts
          traceId={traceId}
          results={evidence.validations.map(withoutRepeats)}
          personsLooks={personsLooks}
        />
      </div>
    </Section>
  );
}

export function Signs({ signs }: { signs: Sign[] }) {
  if (signs.length === 0) return null;
  return (
    <Section title="Signs to look at" count={signs.length} action={<Observed />}>
      <Notice tone="warning">
        <List of={signs}>
          {({ path, detail }) => (
            <>
              {path !== null && <PlaceLink place={wholeFile(path)} />} {reveal(detail)}
            </>
          )}
        </List>
      </Notice>
    </Section>
  );
}

type ClaimProps = { id: string; report: TaskReport; title?: string; lead?: string | false };

export function Claim({ id, report, title = "The agent's report", lead }: ClaimProps) {
  return (
    <Section title={title} action={<Claimed />}>
      <div className="flex flex-1 flex-col gap-2 rounded-lg border border-line-strong border-dashed px-3 py-2">
        {lead && <p className="font-medium text-warning">{lead}.</p>}
        <ReportBody id={`${id}:claim`} report={report} />
      </div>
    </Section>
  );
}

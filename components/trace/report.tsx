import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { Badge } from "@/components/ui/badge";
import { Fold } from "@/components/ui/fold";
import { Labelled, Section } from "@/components/ui/layout";
import { Claimed, Observed } from "@/components/work/parts";
import { headline, type JsonObject } from "@/server/protocol/text";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Contract } from "@/server/protocol/work/contract";
import { BriefView } from "./brief";
import { CLAIMS } from "./looks";
import { ExpandableList, Fields, Texts } from "./parts";
import { Checks, Verdicts } from "./validation";

const DIRECTIONS = {
  ASCEND: "Go back to the parent",
  DESCEND: "Go deeper, with another task",
  REFINE: "Refine this, with another task",
  NONE: "Nothing further",
};

/** What the root of a run with a Work tab answers to, which is more than its anchor. */
export type RootProps = { rootContract: Contract | undefined; observed: boolean };

type Props = {
  traceId: string;
  /** This report's cache key. */
  id: string;
  report: TaskReport;
  contract: Contract | null;
  /** It was judged on evidence from a checkout. */
  observed: boolean;
  bySubAgent?: boolean;
  /** Oldest first. */
  results: ValidationResult[];
};

/** A report, what it was held to, and what its validators made of it. */
export function ReportView({ traceId, id, report, contract, observed, bySubAgent, results }: Props) {
  const { direction, reason, suggested_next_task: task } = report.next_step_suggestion;
  // A coding agent's report is its last message. The other fields were filled in for it.
  const messageOnly = bySubAgent || (observed && !task);
  return (
    <>
      <Section
        title="Validation"
        action={
          results.length > 0 &&
          (observed ? <Observed>On observed evidence</Observed> : <Claimed>On claims alone</Claimed>)
        }
      >
        <div className="flex flex-col gap-3">
          {results.length === 0 && <p className="text-muted">Nobody has validated this report.</p>}
          <Verdicts traceId={traceId} results={results} />
          {contract && <Checks contract={contract} results={results} />}
        </div>
      </Section>
      <Section
        title="Report"
        action={
          messageOnly && report.outcome === "satisfied" ? (
            <Claimed />
          ) : (
            <Badge tone={report.outcome === "satisfied" ? "neutral" : "warning"}>
              {CLAIMS[report.outcome]}
            </Badge>
          )
        }
      >
        <ReportBody id={id} report={report} />
      </Section>
      {!messageOnly && (
        <Section
          title="Suggestion"
          action={<Badge tone={task ? "accent" : "neutral"}>{DIRECTIONS[direction]}</Badge>}
        >
          <Prose text={reason} />
          {task && (
            <Fold summary={reveal(headline(task.objective))}>
              <BriefView id={`${id}:suggested`} brief={task} />
            </Fold>
          )}
        </Section>
      )}
    </>
  );
}

export function ReportBody({ id, report }: Pick<Props, "id" | "report">) {
  const issues = [...report.remaining_issues, ...report.validation.open_issues];
  const { outputs, evidence } = report;
  return (
    <>
      <Prose text={report.summary} />
      {issues.length + outputs.length + evidence.length > 0 && (
        <Labelled
          entries={{
            "Still open": issues.length > 0 && <Texts items={issues} />,
            Outputs: outputs.length > 0 && <Objects id={`${id}:outputs`} items={outputs} />,
            "Claimed evidence": evidence.length > 0 && <Objects id={`${id}:evidence`} items={evidence} />,
          }}
        />
      )}
    </>
  );
}

function Objects({ id, items }: { id: string; items: (string | JsonObject)[] }) {
  return (
    <ul className="divide-y rounded-lg border">
      <ExpandableList of={items}>
        {(item, index) => (
          <li key={index} className="px-3 py-1">
            {typeof item === "string" ? <Prose text={item} /> : <Fields id={`${id}:${index}`} value={item} />}
          </li>
        )}
      </ExpandableList>
    </ul>
  );
}

import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { Badge } from "@/components/ui/badge";
import { Fold } from "@/components/ui/fold";
import { Labelled, Section } from "@/components/ui/layout";
import { headline, type JsonObject } from "@/server/protocol/text";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Contract } from "@/server/protocol/work/contract";
import { BriefView } from "./brief";
import { CLAIMS } from "./looks";
import { ExpandableList, Fields, Texts } from "./parts";
import { Checks, Verdict } from "./validation";

const DIRECTIONS = {
  ASCEND: "Go back to the parent",
  DESCEND: "Go deeper, with another task",
  REFINE: "Refine this, with another task",
  NONE: "Nothing further",
};

type Props = {
  traceId: string;
  /** This report's cache key. */
  id: string;
  report: TaskReport;
  contract: Contract | null;
  /** Oldest first: all but the last were overruled. */
  results: ValidationResult[];
};

/** A report, what it was held to, and what its validators made of it. */
export function ReportView({ traceId, id, report, contract, results }: Props) {
  const { direction, reason, suggested_next_task: task } = report.next_step_suggestion;
  const issues = [...report.remaining_issues, ...report.validation.open_issues];
  return (
    <>
      <Section title="Validation">
        <div className="flex flex-col gap-3">
          {results.length === 0 && <p className="text-muted">Nobody has validated this report.</p>}
          {results
            .map((result, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: validations are only ever added.
              <Verdict key={index} traceId={traceId} result={result} overruled={index < results.length - 1} />
            ))
            .reverse()}
          {contract && <Checks contract={contract} results={results} />}
        </div>
      </Section>
      <Section
        title="Report"
        action={
          <Badge tone={report.outcome === "satisfied" ? "neutral" : "warning"}>
            {CLAIMS[report.outcome]}
          </Badge>
        }
      >
        <Prose text={report.summary} />
        <Labelled
          entries={{
            "Still open": issues.length > 0 && <Texts items={issues} />,
            Outputs: report.outputs.length > 0 && <Objects id={`${id}:outputs`} items={report.outputs} />,
            Evidence: report.evidence.length > 0 && <Objects id={`${id}:evidence`} items={report.evidence} />,
          }}
        />
      </Section>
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
    </>
  );
}

function Objects({ id, items }: { id: string; items: JsonObject[] }) {
  return (
    <ul className="divide-y rounded-lg border">
      <ExpandableList of={items}>
        {(item, index) => (
          <li key={index} className="px-3 py-1">
            <Fields id={`${id}:${index}`} value={item} />
          </li>
        )}
      </ExpandableList>
    </ul>
  );
}

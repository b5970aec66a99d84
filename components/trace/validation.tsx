import { Circle } from "lucide-react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { ExchangeFacts } from "@/components/plan/exchange";
import { OtherRunLink } from "@/components/run/other-run-link";
import { Badge, Status, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Facts } from "@/components/ui/layout";
import { answerState, lastItemised } from "@/components/work/items";
import { ITEM_STATES } from "@/components/work/looks";
import type { Check, ValidationResult } from "@/server/protocol/trace/records";
import type { Contract } from "@/server/protocol/work/contract";
import { RETRY_FROM, VALIDATIONS } from "./looks";
import { ExpandableList, Texts } from "./parts";

const UNCHECKED: StatusLook = { tone: "neutral", icon: Circle, label: "Not checked" };

type VerdictsProps = {
  traceId: string;
  results: ValidationResult[];
  /** What a person's verdict is called, where it is more than a validation. */
  personsLooks?: typeof VALIDATIONS;
};

/** Takes them oldest first, and shows the one that stands on top. One that a later one agrees with is not overruled. */
export function Verdicts({ traceId, results, personsLooks }: VerdictsProps) {
  return results
    .map((result, index) => {
      const overruled = results.slice(index).some(({ outcome }) => outcome !== result.outcome);
      const look = ((result.validated_by.kind === "person" && personsLooks) || VALIDATIONS)[result.outcome];
      // biome-ignore lint/suspicious/noArrayIndexKey: validations are only ever added.
      return <Verdict key={index} traceId={traceId} result={result} look={look} overruled={overruled} />;
    })
    .reverse();
}

/** One validation: its outcome, who gave it and why. */
function Verdict({
  traceId,
  result,
  look,
  overruled,
}: {
  traceId: string;
  result: ValidationResult;
  look: StatusLook;
  overruled?: boolean;
}) {
  const { exchange, validated_by: by } = result;
  const issues = result.issues.filter((issue) => issue !== result.reason);
  const badges = (
    <>
      <StatusBadge {...look} {...(overruled && { tone: "neutral" })} />
      {overruled && <Badge tone="warning">Overruled</Badge>}
      {result.unclear && <Badge tone="warning">Unclear reply, counted as a failure</Badge>}
    </>
  );
  return (
    <div className="flex flex-col gap-1.5">
      {exchange ? (
        <ExchangeFacts exchange={exchange} about={{ trace: traceId }}>
          {badges}
        </ExchangeFacts>
      ) : (
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          {badges}
          <Facts>By {reveal(by.name)}</Facts>
          {result.repeat_of && (
            <>
              <Badge>Repeated: the same work failed before</Badge>
              <OtherRunLink
                id={result.repeat_of}
                tab="work"
                look={{ size: "sm", variant: "ghost", className: "text-accent" }}
              >
                See that run
              </OtherRunLink>
            </>
          )}
        </div>
      )}
      <Prose text={result.reason} />
      {issues.length > 0 && <Texts items={issues} />}
      {result.retry_from && (
        <p className="text-muted text-xs">What went wrong: {RETRY_FROM[result.retry_from].toLowerCase()}.</p>
      )}
    </div>
  );
}

/** Each criterion and constraint, beside the evidence of the last validator that went through them. */
export function Checks({ contract, results }: { contract: Contract; results: ValidationResult[] }) {
  const checked = lastItemised(results);
  const { completion_criteria, constraints } = checked?.contract ?? contract;
  return (
    <>
      <CheckList label="Done when" texts={completion_criteria} checks={checked?.criteria} />
      <CheckList label="Constraints" texts={constraints} checks={checked?.constraints} />
    </>
  );
}

function CheckList({ label, texts, checks }: { label: string; texts: string[]; checks?: Check[] }) {
  if (texts.length === 0) return null;
  const columns = cn("grid gap-x-4 gap-y-1 px-3", checks && "@lg:grid-cols-2");
  return (
    <div className="overflow-hidden rounded-lg border">
      <div aria-hidden className={cn(columns, "border-b bg-panel py-1.5 font-medium text-muted text-xs")}>
        <span>{label}</span>
        {checks && <span className="@max-lg:hidden">The validator's evidence</span>}
      </div>
      <ol aria-label={label} className="divide-y">
        <ExpandableList of={texts}>
          {(text, index) => {
            const check = checks?.[index];
            return (
              <li key={index} className={cn(columns, "py-2", check && !check.met && "bg-danger-soft")}>
                <div className="flex min-w-0 gap-2">
                  <span className="text-muted tabular-nums">{index + 1}.</span>
                  <Prose text={text} />
                </div>
                {checks && (
                  <div className="min-w-0 @max-lg:pl-5">
                    <Status
                      {...(check ? ITEM_STATES[answerState(check)] : UNCHECKED)}
                      className="flex font-medium"
                    />
                    {check?.evidence && <Prose text={check.evidence} className="mt-0.5" />}
                  </div>
                )}
              </li>
            );
          }}
        </ExpandableList>
      </ol>
    </div>
  );
}

import { Circle, User } from "lucide-react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { Quote } from "@/components/plan/quote";
import { ExpandableList } from "@/components/trace/parts";
import { answerLook, lastItemised } from "@/components/trace/validation";
import { Status, type StatusLook } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { WorkView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import type { Check, ValidationResult } from "@/server/protocol/trace/records";
import { textsOf } from "@/server/protocol/work/contract";
import type { ChecklistItem } from "@/server/protocol/work/records";
import { BOX } from "./parts";

const COLUMNS = "grid @2xl:grid-cols-[8rem_1fr_1fr] items-start gap-x-4 gap-y-1 px-3 py-2";
const MANUAL: StatusLook = { tone: "warning", icon: User, label: "Left to a person" };

type Props = { work: WorkView; results: ValidationResult[] };

export function Checklist({ work, results }: Props) {
  const { items, status, dropped, fault } = work.checklist;
  const judged = lastItemised(results);
  const contract = judged?.contract ?? work.contract;
  const unjudged: StatusLook = {
    tone: "neutral",
    icon: Circle,
    label: results.length > 0 ? "Not judged" : "Not judged yet",
  };
  const rowsOf = (kind: ChecklistItem["kind"], texts: string[], answers: Check[] = []) =>
    texts.map((text, index) => {
      const answer = answers[index];
      const look = kind === "manual" ? MANUAL : answer ? answerLook(answer) : unjudged;
      const quote = items.find((item) => item.kind === kind && item.text === text)?.quote;
      return { text, look, quote, evidence: answer?.evidence };
    });
  const rows = [
    ...rowsOf("criterion", contract.completion_criteria, judged?.criteria),
    ...rowsOf("constraint", contract.constraints, judged?.constraints),
    ...rowsOf("manual", textsOf(items, "manual")),
  ];
  return (
    <Section title="Checklist" count={rows.length}>
      {status === "writing" && (
        <Notice tone="accent">A model is writing the checklist, which adds to these items.</Notice>
      )}
      {fault && (
        <Notice tone="warning" title="Only the standing items apply.">
          {reveal(fault)}
        </Notice>
      )}
      <ul className={BOX}>
        {judged && (
          <li
            aria-hidden
            className={cn(COLUMNS, "@max-2xl:hidden bg-panel py-1.5 font-medium text-muted text-xs")}
          >
            <span className="col-start-2">Item, and the words that it comes from</span>
            <span>The validator's evidence</span>
          </li>
        )}
        <ExpandableList of={rows} first={50}>
          {({ text, look, quote, evidence }, index) => (
            <li key={index} className={cn(COLUMNS, look.tone === "danger" && "bg-danger-soft")}>
              <Status {...look} className="font-medium" />
              <div className={cn("flex min-w-0 flex-col gap-1", !judged && "@2xl:col-span-2")}>
                <Prose text={text} />
                {quote && <Quote text={quote} />}
              </div>
              {evidence && (
                <div className="min-w-0">
                  <span className="text-muted text-xs @2xl:sr-only">The validator's evidence</span>
                  <Prose text={evidence} />
                </div>
              )}
            </li>
          )}
        </ExpandableList>
      </ul>
      {dropped > 0 && (
        <p className="text-muted text-xs">
          {plural(dropped, "item was", "items were")} dropped, for quoting nothing that was asked or for being
          beyond the limit.
        </p>
      )}
    </Section>
  );
}

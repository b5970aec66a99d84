import { Prose } from "@/components/document/prose";
import { Column, Section } from "@/components/ui/layout";
import { RevisionDiff } from "./changes-tab";
import { useWorkbench } from "./context";
import { ExchangeFacts } from "./exchange";
import { FindingCard } from "./finding-card";
import { openFindings } from "./looks";

/** What is still open, what the author answered, and what changed last. */
export function DisagreementTab() {
  const { run, reading } = useWorkbench();
  const open = openFindings(run.findings);
  const round = run.rounds.at(-1);
  const { revision } = reading.seen;
  return (
    <Column className="max-w-5xl">
      {round && (
        <Section title="The reviewer's last word">
          {round.summary && <Prose text={round.summary} />}
          <ExchangeFacts exchange={round} about={{ run: run.id }} />
        </Section>
      )}
      <Section title="Still open" count={open.length}>
        {open.map((finding) => (
          <FindingCard key={finding.id} finding={finding} />
        ))}
        {open.length === 0 && <p className="text-muted">Every finding is resolved or waived.</p>}
      </Section>
      {revision > 1 && (
        <Section title={`What changed last: revision ${revision - 1} to ${revision}`}>
          <RevisionDiff from={revision - 1} to={revision} />
        </Section>
      )}
    </Column>
  );
}

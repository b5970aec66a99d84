import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useView, useWorkbench, type WorkbenchState } from "./context";
import { decisionLook, verdictLook } from "./looks";

function whatHappened({ run, reading: { seen } }: WorkbenchState): string {
  const changes = [
    ...run.revisions
      .filter(({ revision }) => revision > seen.revision)
      .map(({ by, revision, created_at }) => ({ created_at, text: `${by.name} sent revision ${revision}.` })),
    ...run.rounds.slice(seen.rounds).map(({ model, verdict, created_at }) => ({
      created_at,
      text: `${model} ${verdictLook(verdict).label.toLowerCase()}.`,
    })),
    ...run.decisions.slice(seen.decisions).map((decision) => ({
      created_at: decision.created_at,
      text: `${decision.by.name} ${decisionLook(decision).label.toLowerCase()}.`,
    })),
  ].sort((left, right) => left.created_at.localeCompare(right.created_at));
  return (
    changes
      .slice(-3)
      .map(({ text }) => text)
      .join(" ") || "Its state or its findings changed."
  );
}

/** Replaces the decision buttons until the person has looked at what changed. */
export function ChangedNotice() {
  const bench = useWorkbench();
  const { run, reading } = bench;
  const [, setView] = useView();
  const revised = run.revision > reading.seen.revision;
  const compares = revised && reading.seen.revision > 0;
  const label = compares ? "Show what changed" : "Continue";
  const catchUp = () => {
    if (compares) void setView({ tab: "changes", from: reading.seen.revision, to: null, rev: null });
    reading.catchUp();
  };
  useCommands("Decide", [{ label, keys: ".", run: catchUp }]);
  return (
    <Notice
      role="alert"
      tone="accent"
      title={revised ? "The plan changed while you read." : "The run moved while you read."}
      className="w-full py-1.5 pr-1.5"
      action={
        <Button variant="primary" keys="." className="max-md:w-full" onClick={catchUp}>
          {label}
        </Button>
      }
    >
      {whatHappened(bench)}
    </Notice>
  );
}

// biome-ignore-all lint/suspicious/noArrayIndexKey: the results of one attempt never move.
import prettyMs from "pretty-ms";
import { useState } from "react";
import { reveal } from "@/components/document/reveal";
import { mayDecide } from "@/components/trace/rights";
import { Status, StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Fold } from "@/components/ui/fold";
import { Facts, Labelled, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { WorkView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import type { CheckResult } from "@/server/protocol/work/evidence";
import { checkOutcomeText } from "@/server/protocol/work/wording";
import { CHECK_OUTCOMES } from "./looks";
import { List, Name, Observed } from "./parts";
import { WaiveCheckDialog } from "./waive-dialog";

type Props = { work: WorkView; attempt?: number; results?: CheckResult[] };

/** The run's checks, with one attempt's `results` once there are any. */
export function Checks({ work, attempt, results }: Props) {
  const mayAct = mayDecide(work.run) && !work.run.may_not_sign && attempt === work.attempts.at(-1)?.attempt;
  const [waiving, setWaiving] = useState<string | null>(null);
  const commands = [...new Set([...work.checks, ...(results ?? []).map(({ command }) => command)])];
  return (
    <Section title="Checks" count={commands.length} action={results && <Observed />}>
      {commands.length === 0 && (
        <Notice tone="warning" title="This run has no checks.">
          Nothing is run to show that the change works.
        </Notice>
      )}
      {commands.map((command) => {
        const own = results?.filter((result) => result.command === command) ?? [];
        const waiver = work.waivers.find((each) => each.command === command);
        const passed = own.length > 0 && own.every(({ outcome }) => outcome === "passed");
        const mayWaive = mayAct && !waiver && !passed && work.checks.includes(command);
        return (
          <div key={command} className="flex flex-col gap-1.5">
            {own.map((result, index) => (
              <Result key={index} result={result} />
            ))}
            {own.length === 0 && (
              <p className="flex min-h-9 items-center gap-3 rounded-lg border bg-panel px-3 py-1">
                <Status {...CHECK_OUTCOMES.not_run} className="shrink-0 font-medium" />
                <Name text={command} />
              </p>
            )}
            {waiver && (
              <p className="wrap-anywhere">
                <StatusBadge {...CHECK_OUTCOMES.waived} label={`Waived by ${reveal(waiver.by.name)}`} />{" "}
                {reveal(waiver.reason)}
              </p>
            )}
            {mayWaive && (
              <Button
                size="sm"
                className="self-start"
                aria-description={command}
                onClick={() => setWaiving(command)}
              >
                Waive this check
              </Button>
            )}
          </div>
        );
      })}
      {waiving && (
        <WaiveCheckDialog work={work} attempt={attempt} command={waiving} onClose={() => setWaiving(null)} />
      )}
    </Section>
  );
}

function Result({ result }: { result: CheckResult }) {
  const { command, outcome, exit_code, duration_ms, output, changed_files: changed } = result;
  const look =
    CHECK_OUTCOMES[outcome === "passed" ? "passed" : outcome === "not_started" ? "not_run" : "failed"];
  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
      <Status {...look} className="font-medium" />
      <Name text={command} />
      <Facts className="ml-auto">
        {changed.length > 0 && <span className="text-warning">Changed {plural(changed.length, "file")}</span>}
        <span>{exit_code === null ? `It ${checkOutcomeText(result)}` : `Exit code ${exit_code}`}</span>
        <span>{prettyMs(duration_ms)}</span>
      </Facts>
    </span>
  );
  return (
    <Fold summary={summary} open={outcome !== "passed"}>
      {output.trim() ? (
        <pre
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the keys.
          tabIndex={0}
          className="wrap-anywhere max-h-96 overflow-y-auto whitespace-pre-wrap font-mono text-xs leading-5"
        >
          {reveal(output)}
        </pre>
      ) : (
        <p className="text-muted">It printed nothing.</p>
      )}
      {changed.length > 0 && (
        <Labelled entries={{ "It changed": <List of={changed}>{(path) => <Name text={path} />}</List> }} />
      )}
    </Fold>
  );
}

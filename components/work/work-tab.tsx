import { reveal } from "@/components/document/reveal";
import { useView, useWorkbench } from "@/components/plan/context";
import { useHistory } from "@/components/trace/history-query";
import { mayDecide } from "@/components/trace/rights";
import { Verdicts } from "@/components/trace/validation";
import { useTreeView } from "@/components/tree/address";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { Column, Facts, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { WorkView } from "@/server/features/work/wire";
import type { Attempt } from "@/server/protocol/work/records";
import { AttemptView, Claim } from "./attempt";
import { Checklist } from "./checklist";
import { Checks } from "./checks";
import { Claimed } from "./parts";
import { useWork } from "./reading";
import { Summary } from "./summary";
import { UsersWords } from "./users-words";

export function WorkTab() {
  const { run, workReading } = useWorkbench();
  const { shown, evidence } = workReading;
  return (
    <Loaded query={useWork(run)}>
      {(work) => (
        <div data-work>
          <Column className="max-w-6xl">
            <Summary
              work={work}
              action={
                !run.checkout && work.needs_person && run.phase === "build" && mayDecide(run) && <OpenRoot />
              }
            />
            <UsersWords run={run} />
            {work.claim && (
              <Claim
                id={`${run.id}:${run.sequence}`}
                report={work.claim}
                title="A report that waits for its evidence"
              />
            )}
            {shown ? (
              <>
                <AttemptPicker work={work} shown={shown} />
                <Loaded query={evidence}>
                  {(read) => <AttemptView key={read.attempt} work={work} evidence={read} />}
                </Loaded>
              </>
            ) : run.checkout ? (
              <BeforeEvidence work={work} />
            ) : (
              <OnClaims work={work} />
            )}
          </Column>
        </div>
      )}
    </Loaded>
  );
}

function AttemptPicker({ work, shown }: { work: WorkView; shown: Attempt }) {
  const { workReading } = useWorkbench();
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-t pt-5">
      <Select
        aria-label="Attempt"
        value={shown.attempt}
        onChange={(event) => workReading.show(Number(event.target.value))}
        options={work.attempts.map(({ attempt, verdicts }) => [
          attempt,
          `Attempt ${attempt}: ${verdicts.at(-1)?.outcome ?? "not judged"}`,
        ])}
      />
      <Facts>
        <span>
          Collected by {reveal(shown.collected_by.name)} <Time at={shown.created_at} />
        </span>
        {shown.revision !== work.run.revision && <span>For revision {shown.revision} of the plan</span>}
        {shown.directions < work.run.directions.length && (
          <span>Before direction {shown.directions + 1}</span>
        )}
      </Facts>
    </div>
  );
}

function BeforeEvidence({ work }: { work: WorkView }) {
  return (
    <>
      <Checklist work={work} results={[]} />
      {work.base && <Checks work={work} />}
      <Notice title="Nothing has been observed.">
        The change appears here when the agent hands in its work.
      </Notice>
    </>
  );
}

/** A run with no checkout has only its root's reports. */
function OnClaims({ work }: { work: WorkView }) {
  const { root_trace_id } = work.run;
  const last = useHistory(root_trace_id).data?.reports.at(-1);
  const results = last?.validation ? [...last.overruled, last.validation] : [];
  return (
    <>
      {!work.signature && (
        <Notice title="This run has no checkout.">
          It is judged on the agent's claims alone, and a pass covers no code.
        </Notice>
      )}
      {last && results.length > 0 && (
        <Section title={`Verdict on attempt ${last.attempt}`} action={<Claimed>On claims alone</Claimed>}>
          <Verdicts traceId={root_trace_id} results={results} />
        </Section>
      )}
      <Checklist work={work} results={results} />
      {last && <Claim id={`${work.id}:${last.attempt}`} report={last.report} />}
    </>
  );
}

/** With no evidence to sign, a person decides on the root as on any task. */
function OpenRoot() {
  const { run } = useWorkbench();
  const [, setView] = useView();
  const [, setTreeView] = useTreeView();
  return (
    <Button
      onClick={() => Promise.all([setView({ tab: "tasks" }), setTreeView({ trace: run.root_trace_id })])}
    >
      Open the root task
    </Button>
  );
}

import { useView, useWorkbench } from "@/components/plan/context";
import { useHistory } from "@/components/trace/history-query";
import { mayDecide } from "@/components/trace/rights";
import { Verdicts } from "@/components/trace/validation";
import { useTreeView } from "@/components/tree/address";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { WorkView } from "@/server/features/work/wire";
import { leadOf, WorkAttempt } from "./attempt";
import { Checklist } from "./checklist";
import { Checks } from "./checks";
import { workItems } from "./items";
import { AttemptSelect } from "./other-attempt";
import { Claimed, WorkColumn } from "./parts";
import { useWork } from "./reading";
import { AttemptScope } from "./scope";
import { Claim } from "./sections";
import { Summary } from "./summary";
import { UsersWords } from "./users-words";
import { hasVerdicts } from "./verdict-choices";

export default function WorkTab() {
  return <Loaded query={useWork(useWorkbench().run)}>{(work) => <Work work={work} />}</Loaded>;
}

function Work({ work }: { work: WorkView }) {
  const { run, workReading: reading } = useWorkbench();
  const numbered = (number?: number) => work.attempts.find(({ attempt }) => attempt === number);
  const shown = numbered(reading.shown);
  const outcomeOf = (number: number) => {
    const verdict = numbered(number)?.verdicts.at(-1);
    if (verdict?.by.kind !== "person") return verdict?.outcome ?? "not judged";
    if (verdict.outcome === "passed") return "signed";
    return work.revocations.some(({ attempt }) => attempt === number) ? "revoked" : "sent back";
  };
  const action = run.checkout ? (
    <AttemptSelect reading={reading} noteOf={outcomeOf} />
  ) : (
    work.needs_person && run.phase === "build" && mayDecide(run) && <OpenRoot />
  );
  return (
    <WorkColumn>
      <Summary work={work} shown={shown} action={action} />
      {work.claim && (
        <Claim
          id={`${run.id}:${run.sequence}`}
          report={work.claim}
          lead={leadOf(work.claim)}
          title="A report that waits for its evidence"
        />
      )}
      {shown ? (
        <AttemptScope reading={reading} mayDecide={hasVerdicts(work)}>
          {(evidence) => <WorkAttempt work={work} evidence={evidence} />}
        </AttemptScope>
      ) : (
        <>
          <UsersWords run={run} />
          {run.checkout ? <BeforeEvidence work={work} /> : <OnClaims work={work} />}
        </>
      )}
    </WorkColumn>
  );
}

function BeforeEvidence({ work }: { work: WorkView }) {
  return (
    <>
      <Checklist items={workItems(work, [])} written={work.checklist} />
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
      <Checklist items={workItems(work, results)} written={work.checklist} />
      {last && <Claim id={`${work.id}:${last.attempt}`} report={last.report} lead={leadOf(last.report)} />}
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

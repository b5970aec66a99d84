import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpcClient } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { useWorkbench } from "@/components/plan/context";
import { StepDialog } from "@/components/trace/step-dialog";
import { Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import type { EvidenceView, WorkView } from "@/server/features/work/wire";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { cautionsFor } from "./cautions";

/** A verdict, with all that was on screen when the person chose it. */
export type ChosenVerdict = {
  option: WorkView["allowed_verdicts"][number];
  work: WorkView;
  evidence: EvidenceView;
};

function whatMoved({ evidence, work }: ChosenVerdict, now: WorkView): string | false {
  const last = now.attempts.at(-1);
  const verdict = last?.verdicts.slice(evidence.validations.length).at(-1);
  if (last?.attempt !== evidence.attempt) return `Attempt ${last?.attempt} has arrived. Read it first.`;
  if (verdict) return `${reveal(verdict.by.name)} ${verdict.outcome} this attempt. Read that first.`;
  if (hasEnded(now.run)) return "The run has ended.";
  return now.run.directions.length > work.run.directions.length && "The user has said more. Read that first.";
}

type Props = { chosen: ChosenVerdict; onClose: () => void; onDone: () => void };

export function VerdictDialog({ chosen, onClose, onDone }: Props) {
  const { run, reading, workReading } = useWorkbench();
  const { outcome, label, effect, needs_reason } = chosen.option;
  const { attempt, validations, observed } = chosen.evidence;
  const signs = outcome === "passed";
  const [cautions] = useState(() => (signs ? cautionsFor(chosen.work, chosen.evidence) : []));
  const call = useMutation({
    async mutationFn(reason: string) {
      const seen = validations.at(-1)?.outcome ?? "none";
      await trpcClient.traces.validate.mutate({
        id: run.root_trace_id,
        attempt,
        outcome,
        seen,
        reason: reason.trim() || null,
      });
      // What the person's own verdict did to the run is no news to them. If this read fails, a notice tells them.
      const after = await trpcClient.runs.get.query({ id: run.id }).catch(() => null);
      if (after)
        reading.acted(
          after,
          after.revision === reading.seen.revision && after.decisions.length === reading.seen.decisions,
        );
    },
  });
  return (
    <StepDialog
      run={run}
      subject="work"
      title={signs ? `Sign attempt ${attempt}` : `Send attempt ${attempt} back`}
      description={effect}
      action={label}
      draftOf={run.root_trace_id}
      optional={!needs_reason}
      call={call}
      overtaken={whatMoved(chosen, workReading.work ?? chosen.work)}
      send={(reason) => call.mutateAsync(reason)}
      onClose={onClose}
      onDone={() => {
        toast.success(signs ? "Signed" : "Sent back", { description: run.title });
        onDone();
      }}
    >
      <p className="wrap-anywhere rounded-md border bg-panel px-3 py-2">
        {reveal(run.title)}
        <span className="whitespace-nowrap text-muted">
          {" "}
          · {plural(observed.files.length, "changed file")}
        </span>
      </p>
      {cautions.length > 0 && (
        <Notice tone="warning" title="Before you sign">
          <ul className="list-disc pl-4">
            {cautions.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </Notice>
      )}
    </StepDialog>
  );
}

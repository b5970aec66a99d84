import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpcClient } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { useWorkbench } from "@/components/plan/context";
import { StepDialog } from "@/components/trace/step-dialog";
import { Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import type { WorkView } from "@/server/features/work/wire";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { cautionsFor } from "./cautions";
import { OutgoingComments, useOutgoing } from "./comments/outgoing";
import { Name } from "./parts";
import type { ChosenVerdict } from "./verdict-choices";

const WORDS = {
  sign: { title: (attempt: number) => `Sign attempt ${attempt}`, done: "Signed" },
  send_back: { title: (attempt: number) => `Send attempt ${attempt} back`, done: "Sent back" },
  revoke: { title: (attempt: number) => `Revoke the signature on attempt ${attempt}`, done: "Revoked" },
};

function whatMoved({ option, evidence, work }: ChosenVerdict, now: WorkView): string | false {
  const last = now.attempts.at(-1);
  const verdict = last?.verdicts.slice(evidence.validations.length).at(-1);
  if (last?.attempt !== evidence.attempt) return `Attempt ${last?.attempt} has arrived. Read it first.`;
  if (verdict) return `${reveal(verdict.by.name)} ${verdict.outcome} this attempt. Read that first.`;
  if (hasEnded(now.run) && option.id !== "revoke") return "The run has ended.";
  return now.run.directions.length > work.run.directions.length && "The user has said more. Read that first.";
}

type Props = { chosen: ChosenVerdict; onClose: () => void; onDone: () => void };

export default function VerdictDialog({ chosen, onClose, onDone }: Props) {
  const { run, reading, workReading } = useWorkbench();
  const { id: step, outcome, label, effect, needs_reason } = chosen.option;
  const { attempt, validations, observed } = chosen.evidence;
  const [cautions] = useState(() => (step === "sign" ? cautionsFor(chosen.work, chosen.evidence) : []));
  const outgoing = useOutgoing(run.id, run.root_trace_id, attempt);
  const { comments } = outgoing;
  const call = useMutation({
    async mutationFn(reason: string) {
      if (step === "revoke") await trpcClient.work.revoke.mutate({ id: run.id, attempt, reason, comments });
      else
        await trpcClient.traces.validate.mutate({
          id: run.root_trace_id,
          attempt,
          outcome,
          seen: validations.at(-1)?.outcome ?? "none",
          reason: reason.trim() || null,
          comments,
        });
      outgoing.sent();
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
      title={WORDS[step].title(attempt)}
      description={effect}
      action={label}
      danger={step === "revoke"}
      draftOf={run.root_trace_id}
      optional={!needs_reason || (step === "send_back" && comments.length > 0)}
      call={call}
      overtaken={whatMoved(chosen, workReading.work ?? chosen.work)}
      send={(reason) => call.mutateAsync(reason)}
      onClose={onClose}
      onDone={() => {
        toast.success(WORDS[step].done, { description: run.title });
        onDone();
      }}
    >
      <div className="wrap-anywhere rounded-md border bg-panel px-3 py-2">
        {reveal(run.title)}
        <p className="text-muted text-xs">
          {plural(observed.files.length, "changed file")}, in tree{" "}
          <Name text={observed.result.slice(0, 10)} />
        </p>
      </div>
      {cautions.length > 0 && (
        <Notice tone="warning" title="Before you sign">
          <ul className="list-disc pl-4">
            {cautions.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </Notice>
      )}
      {step === "revoke" && (
        <Notice>
          A coding agent hears of it at its next turn. If none comes, the run ends unsigned after a day.
        </Notice>
      )}
      <OutgoingComments {...outgoing} passes={step === "sign"} />
    </StepDialog>
  );
}

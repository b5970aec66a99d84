import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpcClient } from "@/components/api/trpc";
import { Prose } from "@/components/document/prose";
import { StepDialog } from "@/components/trace/step-dialog";
import { toast } from "@/components/ui/toast";
import type { WorkView } from "@/server/features/work/wire";
import type { Item } from "./items";
import { Name } from "./parts";

/** `attempt` is the one on screen, if there is one yet. */
type Props = { work: WorkView; attempt?: number; onClose: () => void };

type WaiverProps = Props & {
  noun: "check" | "item";
  subject: string;
  effect: string;
  send: (reason: string) => Promise<unknown>;
  children: ReactNode;
};

function WaiveDialog({ work, attempt, noun, subject, effect, send, onClose, children }: WaiverProps) {
  const call = useMutation({ mutationFn: send });
  const latest = work.attempts.at(-1)?.attempt;
  return (
    <StepDialog
      run={work.run}
      subject="work"
      title={`Waive this ${noun}`}
      description={`${effect} The signature says so. This signs nothing and resumes nothing.`}
      action="Waive"
      draftOf={`waive:${subject}`}
      call={call}
      overtaken={latest !== attempt && `Attempt ${latest} has arrived. Read it first.`}
      send={(reason) => call.mutateAsync(reason)}
      onClose={onClose}
      onDone={() => {
        const description =
          work.run.status === "parked" ? "The run stays parked until you decide." : undefined;
        toast.success(`The ${noun} is waived`, { description });
        onClose();
      }}
    >
      <div className="rounded-md border bg-panel px-3 py-2">{children}</div>
    </StepDialog>
  );
}

export function WaiveCheckDialog({ command, ...props }: Props & { command: string }) {
  const { work, attempt } = props;
  return (
    <WaiveDialog
      {...props}
      noun="check"
      subject={command}
      effect="From the next attempt on, this run can be signed without it."
      send={(reason) => trpcClient.work.waive.mutate({ id: work.id, attempt, command, reason })}
    >
      <Name text={command} />
    </WaiveDialog>
  );
}

export function WaiveItemDialog({ item: { kind, text }, ...props }: Props & { attempt: number; item: Item }) {
  const { work, attempt } = props;
  return (
    <WaiveDialog
      {...props}
      noun="item"
      subject={text}
      effect={
        kind === "constraint"
          ? "This change may break it. If the agent changes more, the validator is asked about it again."
          : "For the rest of this run, the work need not meet it."
      }
      send={(reason) => trpcClient.work.waiveItem.mutate({ id: work.id, attempt, text, reason })}
    >
      <Prose text={text} />
    </WaiveDialog>
  );
}

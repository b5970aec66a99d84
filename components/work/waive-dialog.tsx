import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { StepDialog } from "@/components/trace/step-dialog";
import { toast } from "@/components/ui/toast";
import type { RunView } from "@/server/features/runs/wire";
import { Name } from "./parts";

type Props = { run: RunView; command: string; onClose: () => void };

export function WaiveDialog({ run, command, onClose }: Props) {
  const call = useMutation(useTRPC().work.waive.mutationOptions());
  return (
    <StepDialog
      run={run}
      title="Waive this check"
      description="From the next attempt on, this run can be signed without it, and the signature says so. This signs nothing and resumes nothing."
      action="Waive"
      draftOf={`waive:${command}`}
      call={call}
      send={(reason) => call.mutateAsync({ id: run.id, command, reason })}
      onClose={onClose}
      onDone={() => {
        toast.success("The check is waived");
        onClose();
      }}
    >
      <Name text={command} className="rounded-md border bg-panel px-3 py-2" />
    </StepDialog>
  );
}

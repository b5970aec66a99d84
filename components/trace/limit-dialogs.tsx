import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { InputField, SelectField } from "@/components/ui/input";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";
import { plural } from "@/server/protocol/text";
import { TraceBound } from "@/server/protocol/trace/records";
import { openCount } from "@/server/protocol/trace/state";
import { StepDialog } from "./step-dialog";

type Props = { run: RunView; trace: TraceView; onClose: () => void; onDone: (label: string) => void };

const BOUNDS: Record<TraceBound, string> = {
  revision_cap: "Times that it may be sent back",
  replan_cap: "Times that it may replan",
  failure_cap: "Children that may fail",
};

export function boundReached({ attention }: TraceView): TraceBound | undefined {
  return TraceBound.options.find((bound) => bound === attention?.reason);
}

export function stopWords(trace: TraceView) {
  const open = openCount(trace.descendants);
  const below = open > 0 ? ` ${plural(open, "open task")} below it will fail.` : "";
  return trace.parent_trace_id
    ? {
        label: "Stop the task",
        effect: `The task reports that it was stopped, and its parent decides what follows.${below}`,
      }
    : { label: "Stop the run", effect: `The run ends for good, as stopped.${below}` };
}

export function StopDialog({ run, trace, onClose, onDone }: Props) {
  const stop = useMutation(useTRPC().traces.stop.mutationOptions());
  const { label, effect } = stopWords(trace);
  return (
    <StepDialog
      run={run}
      title={label}
      description={
        run.checkout
          ? `${effect} That ends the record: a coding agent and its sub-agents go on until you stop them there.`
          : effect
      }
      action={label}
      danger
      draftOf={`stop:${trace.id}`}
      call={stop}
      send={(reason) => stop.mutateAsync({ id: trace.id, reason })}
      onClose={onClose}
      onDone={() => onDone("Stopped")}
    />
  );
}

export function GrantDialog({ run, trace, onClose, onDone }: Props) {
  const grant = useMutation(useTRPC().traces.grant.mutationOptions());
  return (
    <StepDialog
      run={run}
      title="Grant more"
      description="Raises a limit for this task alone, so that agents can go on without a person."
      action="Grant"
      call={grant}
      send={(_, field) =>
        grant.mutateAsync({
          id: trace.id,
          bound: field("bound") as TraceBound,
          extra: Number(field("extra")),
        })
      }
      onClose={onClose}
      onDone={() => onDone("Granted more")}
    >
      <SelectField
        label="Limit"
        name="bound"
        defaultValue={boundReached(trace)}
        options={TraceBound.options
          .filter((bound) => bound !== "revision_cap" || trace.parent_trace_id)
          .map((bound) => [bound, BOUNDS[bound]])}
      />
      <InputField
        label="How many more"
        name="extra"
        type="number"
        min={1}
        max={1_000_000}
        defaultValue={1}
        required
        className="w-36"
      />
    </StepDialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { cn } from "@/components/ui/cn";
import { FormDialog } from "@/components/ui/form-dialog";
import { Checkbox } from "@/components/ui/input";
import {
  type ChannelChoice,
  type ChannelView,
  OUTCOME_LABELS,
  takesNothing,
} from "@/server/features/escalation/wire/channels";
import { OutcomeKind } from "@/server/protocol/run/outcomes";

type FieldProps = { value: ChannelChoice; onChange: (value: ChannelChoice) => void };

/** What a channel is sent. */
export function ChoiceField({ value, onChange }: FieldProps) {
  const toggle = (outcome: OutcomeKind, isOn: boolean) =>
    OutcomeKind.options.filter((each) => (each === outcome ? isOn : value.outcomes.includes(each)));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">What it gets</legend>
      <div className="grid grid-cols-3 gap-x-2 md:gap-y-1.5">
        <Checkbox
          checked={value.alarms}
          onChange={({ target }) => onChange({ ...value, alarms: target.checked })}
        >
          Alarms
        </Checkbox>
        {OutcomeKind.options.map((outcome) => (
          <Checkbox
            key={outcome}
            checked={value.outcomes.includes(outcome)}
            onChange={({ target }) => onChange({ ...value, outcomes: toggle(outcome, target.checked) })}
          >
            {OUTCOME_LABELS[outcome]}
          </Checkbox>
        ))}
      </div>
      <p aria-live="polite" className={cn("text-xs", takesNothing(value) ? "text-danger" : "text-muted")}>
        {takesNothing(value)
          ? "Choose at least one."
          : "An alarm calls for a person. The others say what became of a run."}
      </p>
    </fieldset>
  );
}

type Props = { projectId: string; channel: ChannelView; onChanged: () => void; onClose: () => void };

export function ChangeChoice({
  projectId,
  channel: { id, name, alarms, outcomes },
  onChanged,
  onClose,
}: Props) {
  const [choice, setChoice] = useState<ChannelChoice>({ alarms, outcomes });
  const change = useMutation(useTRPC().channels.change.mutationOptions({ onSuccess: onChanged }));
  return (
    <FormDialog
      title={`Change ${name}`}
      description="It applies to what happens from now on."
      action="Save"
      disabled={takesNothing(choice)}
      call={change}
      onSubmit={() => change.mutate({ project_id: projectId, id, ...choice })}
      onClose={onClose}
    >
      <ChoiceField value={choice} onChange={setChoice} />
    </FormDialog>
  );
}

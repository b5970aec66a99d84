import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { FormDialog } from "@/components/ui/form-dialog";
import { Checkbox } from "@/components/ui/input";
import {
  type ChannelChoice,
  type ChannelView,
  OUTCOME_LABELS,
  takesNothing,
} from "@/server/features/escalation/wire/channels";
import { OutcomeKind } from "@/server/protocol/run/outcomes";

const MEANINGS: Record<OutcomeKind, string> = {
  approved: "a plan",
  sent_back: "a plan or work",
  signed: "finished work",
  revoked: "an approval or a signature",
  ended: "completed, rejected or stopped",
};

function Named({ name, meaning }: { name: string; meaning: string }) {
  return (
    <span>
      {name} <span className="ml-1 text-muted text-xs">{meaning}</span>
    </span>
  );
}

type FieldProps = { value: ChannelChoice; onChange: (value: ChannelChoice) => void };

/** What a channel is sent. */
export function ChoiceField({ value, onChange }: FieldProps) {
  const toggle = (outcome: OutcomeKind, isOn: boolean) =>
    OutcomeKind.options.filter((each) => (each === outcome ? isOn : value.outcomes.includes(each)));
  return (
    <fieldset className="flex min-w-0 flex-col md:gap-1.5">
      <legend className="font-medium md:mb-1.5">What it is sent</legend>
      <Checkbox
        checked={value.alarms}
        onChange={({ target }) => onChange({ ...value, alarms: target.checked })}
      >
        <Named name="Alarms" meaning="a person is needed" />
      </Checkbox>
      {OutcomeKind.options.map((outcome) => (
        <Checkbox
          key={outcome}
          checked={value.outcomes.includes(outcome)}
          onChange={({ target }) => onChange({ ...value, outcomes: toggle(outcome, target.checked) })}
        >
          <Named name={OUTCOME_LABELS[outcome]} meaning={MEANINGS[outcome]} />
        </Checkbox>
      ))}
      <p role="status" className="text-danger text-xs empty:hidden">
        {takesNothing(value) && "Choose at least one."}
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

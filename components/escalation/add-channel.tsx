import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { fieldError, requestErrorOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { CopyableCommand } from "@/components/ui/copy";
import { FormDialog } from "@/components/ui/form-dialog";
import { InputField, SelectField } from "@/components/ui/input";
import {
  ALARMS_ALONE,
  CHANNEL_LABELS,
  ChannelKind,
  takesNothing,
} from "@/server/features/escalation/wire/channels";
import { ChoiceField } from "./channel-choice";

const ADDRESSES: Record<ChannelKind, { example: string; hint: string }> = {
  slack: { example: "https://hooks.slack.com/services/…", hint: "An incoming webhook of a Slack app." },
  webhook: {
    example: "https://example.com/countersign",
    hint: "It is sent JSON, signed as a Standard Webhook.",
  },
  mail: {
    example: "smtps://user:password@mail.example.com",
    hint: "Mail goes to whoever an alarm is for, and an outcome to the run's owner.",
  },
};

/** Made here, so that the server never has to send a secret back. */
function newSigningSecret(): string {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
}

type Props = { projectId: string; onAdded: () => void; onClose: () => void };

export function AddChannel({ projectId, onAdded, onClose }: Props) {
  const [kind, setKind] = useState<ChannelKind>("slack");
  const [secret] = useState(newSigningSecret);
  const [choice, setChoice] = useState(ALARMS_ALONE);
  const add = useMutation(useTRPC().channels.add.mutationOptions({ onSuccess: onAdded }));
  const { example, hint } = ADDRESSES[kind];
  const submit = (field: (name: string) => string) =>
    add.mutate({
      project_id: projectId,
      kind,
      name: field("name").trim() || CHANNEL_LABELS[kind],
      url: field("url").trim(),
      secret: kind === "webhook" ? secret : null,
      from: field("from") || null,
      ...choice,
    });
  return (
    <FormDialog
      title="Add a channel"
      description="Its address is stored encrypted, and not shown again."
      action="Add channel"
      disabled={takesNothing(choice)}
      call={{ isPending: add.isPending, error: !requestErrorOf(add.error)?.issues && add.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <SelectField
        label="Kind"
        value={kind}
        onChange={({ target }) => setKind(ChannelKind.parse(target.value))}
        options={ChannelKind.options.map((each) => [each, CHANNEL_LABELS[each]])}
      />
      <InputField
        label="Name (optional)"
        hint="Shown beside each delivery."
        error={fieldError(add.error, "name")}
        name="name"
        maxLength={80}
        placeholder={CHANNEL_LABELS[kind]}
      />
      <InputField
        label="Address"
        hint={hint}
        error={fieldError(add.error, "url")}
        name="url"
        type="url"
        autoComplete="off"
        required
        placeholder={example}
      />
      {kind === "mail" && (
        <InputField
          label="Sender (optional)"
          error={fieldError(add.error, "from")}
          name="from"
          type="email"
          autoComplete="off"
        />
      )}
      {kind === "webhook" && (
        <div className="flex flex-col gap-1.5">
          <p className="font-medium">Signing secret</p>
          <CopyableCommand text={secret} label="Copy the secret" />
          <p className="text-muted text-xs">Give it to the receiver now. It is not shown again.</p>
        </div>
      )}
      <ChoiceField value={choice} onChange={setChoice} />
    </FormDialog>
  );
}

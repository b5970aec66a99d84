import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { fieldError, refusalOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { Ask } from "@/components/ui/ask";
import { CopyableCommand } from "@/components/ui/copy";
import { Field, Input, Select } from "@/components/ui/input";
import { CHANNEL_LABELS, ChannelKind } from "@/server/protocol/wire/channels";

const ADDRESSES: Record<ChannelKind, { example: string; hint: string }> = {
  slack: { example: "https://hooks.slack.com/services/…", hint: "An incoming webhook of a Slack app." },
  webhook: { example: "https://example.com/alarms", hint: "It is sent JSON, signed as a Standard Webhook." },
  mail: { example: "smtps://user:password@mail.example.com", hint: "Mail goes to whoever the alarm is for." },
};

/** Made here, so that the server never has to send a secret back. */
function newSigningSecret(): string {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
}

type Props = { projectId: string; onAdded: () => void; onClose: () => void };

export function AddChannel({ projectId, onAdded, onClose }: Props) {
  const [kind, setKind] = useState<ChannelKind>("slack");
  const [secret] = useState(newSigningSecret);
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
    });
  return (
    <Ask
      title="Add a channel"
      description="Its address is stored encrypted, and not shown again."
      action="Add channel"
      call={{ isPending: add.isPending, error: !refusalOf(add.error)?.issues && add.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="Kind">
        {(control) => (
          <Select
            {...control}
            value={kind}
            onChange={({ target }) => setKind(ChannelKind.parse(target.value))}
          >
            {ChannelKind.options.map((each) => (
              <option key={each} value={each}>
                {CHANNEL_LABELS[each]}
              </option>
            ))}
          </Select>
        )}
      </Field>
      <Field label="Name (optional)" hint="Shown beside each delivery." error={fieldError(add.error, "name")}>
        {(control) => <Input {...control} name="name" maxLength={80} placeholder={CHANNEL_LABELS[kind]} />}
      </Field>
      <Field label="Address" hint={hint} error={fieldError(add.error, "url")}>
        {(control) => (
          <Input {...control} name="url" type="url" autoComplete="off" required placeholder={example} />
        )}
      </Field>
      {kind === "mail" && (
        <Field label="Sender (optional)" error={fieldError(add.error, "from")}>
          {(control) => <Input {...control} name="from" type="email" autoComplete="off" />}
        </Field>
      )}
      {kind === "webhook" && (
        <div className="flex flex-col gap-1.5">
          <p className="font-medium">Signing secret</p>
          <CopyableCommand text={secret} label="Copy the secret" />
          <p className="text-muted text-xs">Give it to the receiver now. It is not shown again.</p>
        </div>
      )}
    </Ask>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { Hash, Mail, Pencil, Plus, Send, Trash2, Webhook } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { Facts } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { type ChannelView, choiceText } from "@/server/features/escalation/wire/channels";
import { AddChannel } from "./add-channel";
import { ChangeChoice } from "./channel-choice";
import { OutcomeDeliveries } from "./deliveries";

const ICONS = { slack: Hash, webhook: Webhook, mail: Mail };

/** Where a project's alarms and outcomes go. For its admins. */
export function ChannelSettings({ projectId }: { projectId: string }) {
  const query = useQuery(useTRPC().channels.list.queryOptions({ project_id: projectId }));
  const [adding, setAdding] = useState(false);
  const reload = () => void query.refetch();
  return (
    <div className="flex flex-col gap-3">
      <p className="text-muted">
        Each channel gets the alarms and outcomes that you choose, with a link, and never the plan or the
        code.
      </p>
      <Loaded query={query}>
        {({ items }) => (
          <>
            {!items.some(({ alarms, disabled }) => alarms && !disabled) && (
              <Notice
                tone="warning"
                title={items.length === 0 ? "No channel is set up." : "No channel gets alarms."}
              >
                Alarms show in the inbox, and wake nobody.
              </Notice>
            )}
            {items.length > 0 && (
              <ul className="divide-y rounded-md border">
                {items.map((channel) => (
                  <ChannelRow key={channel.id} projectId={projectId} channel={channel} onChanged={reload} />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
      <Button icon={Plus} className="self-start" onClick={() => setAdding(true)}>
        Add a channel
      </Button>
      {adding && (
        <AddChannel
          projectId={projectId}
          onClose={() => setAdding(false)}
          onAdded={() => {
            setAdding(false);
            reload();
          }}
        />
      )}
    </div>
  );
}

type RowProps = { projectId: string; channel: ChannelView; onChanged: () => void };

function ChannelRow({ projectId, channel, onChanged }: RowProps) {
  const { id, kind, name, host, source, disabled, deliveries } = channel;
  const [changing, setChanging] = useState(false);
  const { channels } = useTRPC();
  const [removing, setRemoving] = useState(false);
  const test = useMutation(channels.test.mutationOptions({ onSuccess: onChanged }));
  const remove = useMutation(channels.remove.mutationOptions({ onSuccess: onChanged }));
  const input = { project_id: projectId, id };
  const Icon = ICONS[kind];
  return (
    <li className="flex flex-col gap-2 px-3 py-2">
      <div className="flex items-center gap-2">
        <Icon aria-hidden className="mr-1 size-4 shrink-0 text-muted" />
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{name}</p>
          <Facts>
            <span>{host}</span>
            {source === "environment" && <span>Set on the server, for every project</span>}
            {disabled && <span>The receiver is gone. A test that passes turns it on again.</span>}
          </Facts>
        </div>
        {disabled && <Badge tone="danger">Off</Badge>}
        {source === "project" && (
          <>
            {" "}
            <IconButton icon={Pencil} label={`Change ${name}`} onClick={() => setChanging(true)} />
            <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />
          </>
        )}
        <Button
          icon={Send}
          aria-label={`Test ${name}`}
          busy={test.isPending}
          onClick={() => test.mutate(input)}
        >
          Test
        </Button>
      </div>
      <div className="flex flex-wrap items-center justify-between gap-x-4 pl-7">
        <p className="text-xs">
          <span className="text-muted">Gets:</span> {choiceText(channel)}
        </p>
        {deliveries.length > 0 && <OutcomeDeliveries channel={name} deliveries={deliveries} />}
      </div>
      <ErrorNotice error={test.error} />
      {test.data && (
        <Notice
          role="status"
          tone={test.data.ok ? "success" : "danger"}
          title={test.data.ok ? "Sent." : "Not sent."}
        >
          {test.data.detail}
        </Notice>
      )}
      {test.data?.warning && <Notice tone="warning">{test.data.warning}</Notice>}
      {changing && (
        <ChangeChoice
          projectId={projectId}
          channel={channel}
          onClose={() => setChanging(false)}
          onChanged={() => {
            setChanging(false);
            onChanged();
          }}
        />
      )}
      {removing && (
        <FormDialog
          title={`Remove ${name}?`}
          description="Nothing will go there any more."
          action="Remove"
          danger
          call={remove}
          onSubmit={() => remove.mutate(input)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

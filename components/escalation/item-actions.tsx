import { useMutation, useQueryClient } from "@tanstack/react-query";
import { AlarmClock, BellRing, Hand, UserRoundPlus } from "lucide-react";
import { useState } from "react";
import { messageOf } from "@/components/api/errors";
import { refresh, touchedBy } from "@/components/api/query-client";
import { useTRPC } from "@/components/api/trpc";
import { useCommands } from "@/components/shell/commands";
import { useMe } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { SelectField } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { type InboxItem, LONGEST_SNOOZE_MINUTES } from "@/server/features/escalation/wire/inbox";
import { PersonPicker } from "./person-picker";

const SNOOZES = [
  [60, "1 hour"],
  [240, "4 hours"],
  [480, "8 hours"],
  [1440, "1 day"],
  [LONGEST_SNOOZE_MINUTES, "1 week"],
] as const;

/** Acknowledge, assign and snooze. None of them decides anything. */
export function ItemActions({ item }: { item: InboxItem }) {
  const { id, alarm } = item;
  const { inbox } = useTRPC();
  const client = useQueryClient();
  const me = useMe();
  const [asking, setAsking] = useState<"assign" | "snooze" | null>(null);
  const close = () => setAsking(null);
  const handlers = {
    onSuccess(changed: InboxItem) {
      close();
      client.setQueryData(inbox.get.queryKey({ id }), changed);
      void refresh(client, touchedBy({ run_ids: [], inbox: true }));
    },
    onError: (error: unknown) => toast.error(messageOf(error)),
  };
  const acknowledge = useMutation(inbox.acknowledge.mutationOptions(handlers));
  const assign = useMutation(inbox.assign.mutationOptions(handlers));
  const snooze = useMutation(inbox.snooze.mutationOptions(handlers));

  const taken = item.acknowledged_at !== null;
  const actions = [
    !(item.owner?.id === me.id && (taken || !alarm)) && {
      label: alarm && !taken ? "Acknowledge" : "Take over",
      icon: Hand,
      keys: "t",
      urgent: alarm && !taken,
      run: () => acknowledge.mutate({ id }),
    },
    { label: "Assign", icon: UserRoundPlus, keys: "w", run: () => setAsking("assign") },
    item.snoozed_until
      ? { label: "End the snooze", icon: BellRing, keys: "z", run: () => snooze.mutate({ id, minutes: 0 }) }
      : { label: "Snooze", icon: AlarmClock, keys: "z", run: () => setAsking("snooze") },
  ].filter((action) => action !== false);
  useCommands("Item", actions);

  const assigning = asking === "assign";
  const verb = assigning ? "Assign" : "Snooze";
  const effect = assigning
    ? `They own it from now on${alarm ? ", and the alarm goes out to them" : ""}.`
    : `It leaves Mine and the count until then${alarm ? ", when the alarm goes out again" : ""}. The agent goes on waiting.`;
  return (
    <div className="flex gap-1.5 max-md:w-full md:ml-auto">
      {actions.map(({ label, icon, run, ...action }) => (
        <Button
          key={action.keys}
          size="sm"
          variant={"urgent" in action && action.urgent ? "primary" : "secondary"}
          icon={icon}
          className="max-md:flex-auto"
          onClick={run}
        >
          {label}
        </Button>
      ))}
      {asking && (
        <FormDialog
          title={`${verb} this item`}
          description={effect}
          action={verb}
          call={{ isPending: assign.isPending || snooze.isPending, error: null }}
          onClose={close}
          onSubmit={(field) =>
            assigning
              ? assign.mutate({ id, to: field("to") })
              : snooze.mutate({ id, minutes: Number(field("minutes")) })
          }
        >
          {assigning ? (
            <PersonPicker projectId={item.project_id} label="To" />
          ) : (
            <SelectField label="For" name="minutes" options={SNOOZES} />
          )}
        </FormDialog>
      )}
    </div>
  );
}

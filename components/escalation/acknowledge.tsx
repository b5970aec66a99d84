"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { useEventListener } from "usehooks-ts";
import { StandalonePage } from "@/components/account/standalone-page";
import { messageOf } from "@/components/api/errors";
import { IMMUTABLE, trpcClient } from "@/components/api/trpc";
import { Button, buttonStyle } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { REASON_LABELS } from "@/server/protocol/run/reasons";

const link = () => ({ token: location.hash.slice(1) });

/** Where an alarm's signed link leads. Only the click acknowledges, so a link preview cannot. */
export function Acknowledge() {
  // Another alarm's link, opened in this tab, differs only after the # and so loads nothing.
  useEventListener("hashchange", () => location.reload());
  const read = useQuery({
    queryKey: [["alarm-link"]],
    queryFn: () => trpcClient.inbox.readLink.mutate(link()),
    ...IMMUTABLE,
  });
  const acknowledge = useMutation({ mutationFn: () => trpcClient.inbox.acknowledgeByLink.mutate(link()) });
  const alarm = acknowledge.data ?? read.data;
  // A plain link, so that the server can lead through sign-in.
  const onward = (label: string, variant: "primary" | "secondary" = "primary") => (
    <a href={alarm?.path ?? "/"} className={buttonStyle({ variant, size: "lg" })}>
      {label}
    </a>
  );

  if (read.error)
    return (
      <StandalonePage title="This link does not work" lead={messageOf(read.error)}>
        {onward("Open the inbox")}
      </StandalonePage>
    );
  if (!alarm) return <StandalonePage title="Alarm" lead="Checking your link…" />;
  if (alarm.closed)
    return (
      <StandalonePage title="Already dealt with" lead="This alarm is over, and needs nothing from you.">
        {onward("See what happened")}
      </StandalonePage>
    );
  if (alarm.acknowledged_by)
    return (
      <StandalonePage
        title="Acknowledged"
        lead={<span role="status">{alarm.acknowledged_by} has this. It still needs a decision.</span>}
      >
        {onward("Open and decide")}
      </StandalonePage>
    );
  return (
    <StandalonePage
      title={REASON_LABELS[alarm.reason]}
      lead="Acknowledge this alarm to keep it from going to the next person. That approves nothing."
    >
      <ErrorNotice error={acknowledge.error} />
      <div className="flex flex-col gap-2">
        <Button
          variant="primary"
          size="lg"
          icon={Hand}
          busy={acknowledge.isPending}
          onClick={() => acknowledge.mutate()}
        >
          <span className="truncate">Acknowledge as {alarm.recipient}</span>
        </Button>
        {onward("Open and decide", "secondary")}
      </div>
    </StandalonePage>
  );
}

import { CircleCheck, CircleDashed, CircleSlash, CircleX, RefreshCw } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { Status, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import { OUTCOME_LABELS, type OutcomeDelivery } from "@/server/features/escalation/wire/channels";
import type { Delivery, Occasion } from "@/server/features/escalation/wire/inbox";
import { plural } from "@/server/protocol/text";

/** The worst first. */
const STATES: Record<Delivery["state"], StatusLook> = {
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
  retrying: { tone: "warning", icon: RefreshCw, label: "Retrying" },
  sending: { tone: "neutral", icon: CircleDashed, label: "Sending" },
  delivered: { tone: "success", icon: CircleCheck, label: "Delivered" },
  cancelled: { tone: "neutral", icon: CircleSlash, label: "Cancelled" },
};

const OCCASIONS: Record<Occasion, string> = {
  raised: "First alarm",
  passed_on: "Passed on",
  assigned: "Assigned",
  reminder: "Reminder",
};

/** Each channel's newest delivery, summed up by the one that most needs a look. */
function summaryOf(deliveries: Delivery[]): StatusLook | undefined {
  const newest = [...new Map(deliveries.toReversed().map(({ channel, state }) => [channel, state])).values()];
  const [state, look] = Object.entries(STATES).find(([state]) => newest.some((each) => each === state)) ?? [];
  const count = newest.filter((each) => each === state).length;
  return look && { ...look, label: `${look.label} on ${count} of ${plural(newest.length, "channel")}` };
}

export function Deliveries({ deliveries }: { deliveries: Delivery[] }) {
  const summary = summaryOf(deliveries);
  if (!summary) return <span className="text-muted text-xs">Not sent on any channel</span>;
  return (
    <DeliveryList
      summary={summary}
      description="Where this alarm went, newest first."
      deliveries={deliveries}
    />
  );
}

/** A failure stays in sight, whatever was delivered after it. */
export function OutcomeDeliveries({
  channel,
  deliveries,
}: {
  channel: string;
  deliveries: OutcomeDelivery[];
}) {
  const countOf = (wanted: Delivery["state"]) => deliveries.filter(({ state }) => state === wanted).length;
  const trouble = (["failed", "retrying"] as const).find(countOf);
  const look = STATES[trouble ?? deliveries[0]?.state ?? "sending"];
  const label = `${trouble ? plural(countOf(trouble), "outcome") : "Last outcome"} ${look.label.toLowerCase()}`;
  const description = `The newest outcomes for ${channel}, and those that failed in the last 7 days.`;
  return <DeliveryList summary={{ ...look, label }} description={description} deliveries={deliveries} />;
}

type ListProps = { summary: StatusLook; description: string; deliveries: (Delivery | OutcomeDelivery)[] };

function DeliveryList({ summary, description, deliveries }: ListProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        variant="ghost"
        size="sm"
        className="-mx-2 font-normal"
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Status {...summary} />
      </Button>
      {open && (
        <Dialog title="Deliveries" description={description} onClose={() => setOpen(false)}>
          <ul className="divide-y">
            {deliveries.map((delivery) => (
              <DeliveryRow key={delivery.id} delivery={delivery} />
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery | OutcomeDelivery }) {
  const { channel, recipient, state, attempts, detail, created_at, next_attempt_at } = delivery;
  const isOutcome = "run_id" in delivery;
  return (
    <li className="flex flex-col gap-1 py-2.5 first:pt-0 last:pb-0">
      <div className="flex items-center justify-between gap-3">
        <span className="truncate font-medium">
          {isOutcome ? OUTCOME_LABELS[delivery.occasion] : channel}
        </span>
        <StatusBadge {...STATES[state]} />
      </div>
      {detail && <p className="wrap-anywhere">{detail}</p>}
      <Facts>
        {isOutcome ? (
          <span>
            <Link href={`/runs/${delivery.run_id}`} prefetch={false} className="text-accent underline">
              Open the run
            </Link>
          </span>
        ) : (
          <span>{OCCASIONS[delivery.occasion]}</span>
        )}
        {recipient && <span>For {recipient}</span>}
        <span>
          <Time at={created_at} />
        </span>
        <span>{plural(attempts, "attempt")}</span>
        {next_attempt_at && (
          <span>
            Next attempt <Time at={next_attempt_at} />
          </span>
        )}
      </Facts>
    </li>
  );
}

import {
  Check,
  CirclePlus,
  CircleStop,
  Ellipsis,
  ListPlus,
  type LucideIcon,
  Route,
  Scale,
  Undo2,
  X,
} from "lucide-react";
import { useState } from "react";
import { useCommands } from "@/components/shell/commands";
import { Button, IconButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { useIsPhone } from "@/components/ui/layout";
import { Menu, MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import type { ReviewDecision } from "@/server/protocol/trace/objects";
import { isOpen } from "@/server/protocol/trace/state";
import type { RunView } from "@/server/protocol/wire/run-views";
import type { TraceView } from "@/server/protocol/wire/trace-views";
import { type Choice, choicesFor, wordsFor } from "./choices";
import { DecideDialog } from "./decide-dialog";
import { boundReached, GrantDialog, StopDialog, stopWords } from "./limit-dialogs";
import { mayDecide } from "./rights";

type Step = Choice | "stop" | "grant";
type Offer = { step: Step; label: string; effect: string; icon: LucideIcon; key?: string };

const LOOKS: Record<ReviewDecision, Pick<Offer, "icon" | "key">> = {
  ASCEND: { icon: Check, key: "a" },
  DESCEND_AGAIN: { icon: ListPlus },
  ACCEPT_REFINE: { icon: ListPlus },
  REJECT_REFINE: { icon: Check },
  REVISE_CHILD: { icon: Undo2, key: "r" },
  REPLAN_CURRENT: { icon: Route, key: "p" },
  FAIL: { icon: X, key: "f" },
};

/** `lead` counts the offers that deserve a button; the rest wait in a menu. */
function offersFor(trace: TraceView): { offers: Offer[]; lead: number } {
  const decisions = choicesFor(trace).map((step) => ({
    step,
    ...wordsFor(trace, step),
    ...(step.decision ? LOOKS[step.decision] : { icon: Scale }),
  }));
  const stop: Offer[] =
    trace.status === "running" ? [{ step: "stop", icon: CircleStop, ...stopWords(trace) }] : [];
  const grant: Offer[] = isOpen(trace)
    ? [
        {
          step: "grant",
          icon: CirclePlus,
          label: "Grant more",
          effect: "Raises a limit for this task alone.",
        },
      ]
    : [];
  return boundReached(trace)
    ? { offers: [...grant, ...decisions, ...stop], lead: 1 + Math.min(decisions.length + stop.length, 3) }
    : { offers: [...decisions, ...stop, ...grant], lead: Math.min(decisions.length + stop.length, 4) };
}

type Props = {
  run: RunView;
  trace: TraceView;
  /** The run's own decisions are not on the page, so these take their place and their keys. */
  alone: boolean;
  onDecided?: () => void;
};

/** What a person can do to one trace. */
export function TaskBar({ run, trace, alone, onDecided }: Props) {
  const phone = useIsPhone();
  const [step, setStep] = useState<Step | null>(null);
  const [pointedAt, setPointedAt] = useState<string>();
  const { offers, lead } = mayDecide(run) ? offersFor(trace) : { offers: [], lead: 0 };
  const keysOf = ({ key }: Offer) => key && (alone ? key : `Shift+${key.toUpperCase()}`);
  useCommands(
    "Decide on the task",
    offers.map((offer) => ({ label: offer.label, keys: keysOf(offer), run: () => setStep(offer.step) })),
  );

  const dialog = {
    run,
    trace,
    onClose: () => setStep(null),
    onDone(label: string) {
      setStep(null);
      toast.success(label, { description: trace.title });
      onDecided?.();
    },
  };
  const inView = offers.slice(0, phone ? Math.min(lead, 2) : lead);
  const explained = offers.find(({ label }) => label === pointedAt) ?? offers[0];
  return (
    <>
      {explained && (
        <section
          aria-label="Decide on the task"
          className={cn(
            "@container flex shrink-0 flex-col gap-2",
            alone ? "border-t bg-panel px-3 pt-2 pb-3 md:px-6" : "px-4 pt-1.5 pb-1 md:px-6",
          )}
        >
          {alone && (
            <p className="min-h-5 text-muted text-xs">
              <strong className="text-ink">{explained.label}:</strong> {explained.effect}
            </p>
          )}
          <div className="flex flex-wrap gap-2">
            {inView.map((offer, index) => (
              <Button
                key={offer.label}
                variant={index === 0 && offer.step !== "stop" ? "primary" : "secondary"}
                icon={offer.icon}
                keys={alone ? keysOf(offer) : undefined}
                title={alone ? undefined : offer.effect}
                aria-description={offer.effect}
                className="max-md:flex-1 max-md:px-2 @max-2xl:[&>span]:hidden"
                onClick={() => setStep(offer.step)}
                onPointerEnter={() => phone || setPointedAt(offer.label)}
                onFocus={() => phone || setPointedAt(offer.label)}
              >
                {offer.label}
              </Button>
            ))}
            {inView.length < offers.length && (
              <Menu trigger={<IconButton variant="secondary" icon={Ellipsis} label="More for this task" />}>
                {offers.slice(inView.length).map((offer) => (
                  <MenuItem key={offer.label} icon={offer.icon} onSelect={() => setStep(offer.step)}>
                    {offer.label}
                  </MenuItem>
                ))}
              </Menu>
            )}
          </div>
        </section>
      )}
      {step === "stop" && <StopDialog {...dialog} />}
      {step === "grant" && <GrantDialog {...dialog} />}
      {step && typeof step === "object" && <DecideDialog {...dialog} opening={step} />}
    </>
  );
}

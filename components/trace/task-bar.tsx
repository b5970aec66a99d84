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
import { type ReactNode, useState } from "react";
import { OwnWorkNote } from "@/components/run/own-work-note";
import { useCommands } from "@/components/shell/commands";
import { Button, IconButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { useIsPhone } from "@/components/ui/layout";
import { Menu, MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import { OpenWork } from "@/components/work/open-work";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";
import type { ReviewDecision } from "@/server/protocol/trace/objects";
import { isOpen } from "@/server/protocol/trace/state";
import { type Choice, choicesFor, hasOpenReport, letsThrough, wordsFor } from "./choices";
import { DecideDialog } from "./decide-dialog";
import { boundReached, GrantDialog, StopDialog, stopWords } from "./limit-dialogs";
import { isObservedRoot, mayDecide } from "./rights";

type Step = Choice | "stop" | "grant";
type TaskAction = { step: Step; label: string; effect: string; icon: LucideIcon; key?: string };

const LOOKS: Record<ReviewDecision, Pick<TaskAction, "icon" | "key">> = {
  ASCEND: { icon: Check, key: "a" },
  DESCEND_AGAIN: { icon: ListPlus },
  ACCEPT_REFINE: { icon: ListPlus },
  REJECT_REFINE: { icon: Check },
  REVISE_CHILD: { icon: Undo2, key: "r" },
  REPLAN_CURRENT: { icon: Route, key: "p" },
  FAIL: { icon: X, key: "f" },
};

/** The first `lead` actions get a button; the rest go in a menu. */
function actionsFor(run: RunView, trace: TraceView): { actions: TaskAction[]; lead: number } {
  const choices = isObservedRoot(run, trace) ? [] : choicesFor(trace);
  const decisions = choices
    .filter((choice) => !(run.may_not_sign && letsThrough(trace, choice)))
    .map((step) => ({
      step,
      ...wordsFor(trace, step),
      ...(step.decision ? LOOKS[step.decision] : { icon: Scale }),
    }));
  // Nothing here can stop a coding agent's sub-agent.
  const stop: TaskAction[] =
    trace.status === "running" && !trace.sub_agent
      ? [{ step: "stop", icon: CircleStop, ...stopWords(trace) }]
      : [];
  const grant: TaskAction[] =
    isOpen(trace) && (!trace.sub_agent || boundReached(trace))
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
    ? { actions: [...grant, ...decisions, ...stop], lead: 1 + Math.min(decisions.length + stop.length, 3) }
    : { actions: [...decisions, ...stop, ...grant], lead: Math.min(decisions.length + stop.length, 4) };
}

type Props = {
  run: RunView;
  trace: TraceView;
  /** The run's own decisions are not on the page, so these take their place and their keys. */
  alone: boolean;
  atFoot: boolean;
  /** The change that a decision would be about is not on screen. */
  unread: boolean;
  /** Stands in place of the buttons. */
  notice: ReactNode;
  onDecided?: () => void;
};

/** What a person can do to one trace. */
export function TaskBar({ run, trace, alone, atFoot, unread, notice, onDecided }: Props) {
  const phone = useIsPhone();
  const [step, setStep] = useState<Step | null>(null);
  const [pointedAt, setPointedAt] = useState<string>();
  const { actions, lead } = mayDecide(run) && !unread ? actionsFor(run, trace) : { actions: [], lead: 0 };
  const keysOf = ({ key }: TaskAction) => key && (alone ? key : `Shift+${key.toUpperCase()}`);
  useCommands(
    "Decide on the task",
    actions.map((action) => ({ label: action.label, keys: keysOf(action), run: () => setStep(action.step) })),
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
  const foot = "sticky bottom-0 z-10 shrink-0 border-t bg-panel px-3 pt-2 pb-3 md:px-6";
  const inView = actions.slice(0, phone ? Math.min(lead, 2) : lead);
  const explained = actions.find(({ label }) => label === pointedAt) ?? actions[0];
  return (
    <>
      {notice && <div className={foot}>{notice}</div>}
      {explained && (
        <section
          aria-label="Decide on the task"
          className={cn(
            "@container flex shrink-0 flex-col gap-2",
            atFoot ? foot : "px-4 pt-1.5 pb-1 md:px-6",
          )}
        >
          {hasOpenReport(trace) && <OwnWorkNote run={run} />}
          {alone && (
            <p className="min-h-5 text-muted text-xs">
              <strong className="text-ink">{explained.label}:</strong> {explained.effect}
            </p>
          )}
          <div className="flex flex-wrap gap-2">
            {isObservedRoot(run, trace) && (
              <OpenWork runId={run.id} needed={!!(trace.attention ?? run.attention)} />
            )}
            {inView.map((action, index) => (
              <Button
                key={action.label}
                variant={index === 0 && action.step !== "stop" ? "primary" : "secondary"}
                icon={action.icon}
                keys={alone ? keysOf(action) : undefined}
                title={alone ? undefined : action.effect}
                aria-description={action.effect}
                className="max-md:flex-1 max-md:px-2 @max-2xl:[&>span]:hidden"
                onClick={() => setStep(action.step)}
                onPointerEnter={() => phone || setPointedAt(action.label)}
                onFocus={() => phone || setPointedAt(action.label)}
              >
                {action.label}
              </Button>
            ))}
            {inView.length < actions.length && (
              <Menu trigger={<IconButton variant="secondary" icon={Ellipsis} label="More for this task" />}>
                {actions.slice(inView.length).map((action) => (
                  <MenuItem key={action.label} icon={action.icon} onSelect={() => setStep(action.step)}>
                    {action.label}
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

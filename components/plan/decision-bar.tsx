import { CheckCheck, Clock, Ellipsis, MessageSquare, Pencil } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { NamedContent } from "@/components/diff/views";
import { OwnWorkNote } from "@/components/run/own-work-note";
import { useCommands } from "@/components/shell/commands";
import { Badge, Status } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { useIsPhone } from "@/components/ui/layout";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { useLineDrafts } from "@/components/work/comments/drafts";
import { OtherAttemptNotice } from "@/components/work/other-attempt";
import { type ChosenVerdict, verdictChoices } from "@/components/work/verdict-choices";
import type { RunView } from "@/server/features/runs/wire";
import type { AllowedDecision } from "@/server/protocol/run/records";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { ChangedNotice } from "./changed-notice";
import { revisionWithin, useRevision, useView, useWorkbench } from "./context";
import { DecisionDialog } from "./decision-dialog";
import { useDraft } from "./draft";
import { EditDialog } from "./edit-dialog";
import { DECISIONS } from "./looks";

const VerdictDialog = lazy(() => import("@/components/work/verdict-dialog"));

type OpenDialog = { option: AllowedDecision; editing?: boolean; edited?: NamedContent };

const ORDER = [
  "sign",
  "send_back",
  "revoke",
  "approve",
  "request_changes",
  "resume",
  "edit",
  "review_again",
  "reject",
  "escalate",
];
const QUIET = ["review_again", "reject", "escalate"];

type Props = { tab: string; onDecided: (result: RunView) => void; onVerdict?: () => void };

export function DecisionBar({ tab, onDecided, onVerdict }: Props) {
  const { run, reading, workReading } = useWorkbench();
  const [verdict, setVerdict] = useState<ChosenVerdict | null>(null);
  const onWork = tab === "work";
  const [view, setView] = useView();
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const latest = reading.seen.revision;
  const revision = useRevision(run.id, latest).data;
  const shown = revisionWithin(tab === "plan" ? view.rev : tab === "changes" ? view.to : null, latest);
  const toLatest = (
    <Button className="max-md:w-full" onClick={() => setView({ rev: null, to: null, finding: null })}>
      Go to revision {latest}
    </Button>
  );

  // An attempt that parks or resumes the run is one piece of news, not two.
  const catchUp = () =>
    run.revision === reading.seen.revision &&
    run.decisions.length === reading.seen.decisions &&
    reading.catchUp();

  return (
    <section aria-label="Decision" className="@container shrink-0 border-t bg-panel px-3 py-2 md:px-6">
      {onWork && workReading.shown !== workReading.latest ? (
        <OtherAttemptNotice reading={workReading} onShow={catchUp} />
      ) : reading.behind ? (
        <ChangedNotice />
      ) : shown !== latest ? (
        <Notice title="This is an earlier revision." action={toLatest} className="py-1.5 pr-1.5">
          Decisions are about the latest.
        </Notice>
      ) : (
        <Choices
          loaded={latest === 0 || revision !== undefined}
          verdicts={onWork ? verdictChoices(workReading, setVerdict) : []}
          onChoose={setDialog}
        />
      )}
      {verdict && (
        <Suspense>
          <VerdictDialog
            chosen={verdict}
            onClose={() => setVerdict(null)}
            onDone={() => {
              setVerdict(null);
              onVerdict?.();
            }}
          />
        </Suspense>
      )}
      {dialog?.editing && revision && (
        <EditDialog
          revision={revision}
          onClose={() => setDialog(null)}
          onDone={(edited) => setDialog({ option: dialog.option, edited })}
        />
      )}
      {dialog && !dialog.editing && (
        <DecisionDialog
          option={dialog.option}
          edited={dialog.edited}
          onClose={() => setDialog(null)}
          onDecided={(result) => {
            setDialog(null);
            onDecided(result);
          }}
        />
      )}
    </section>
  );
}

/** Beside a task's decisions, a bare "Reject" would read as one of them. */
function namingTheRun(option: AllowedDecision, { scope }: RunView): AllowedDecision {
  const aboutPlan = ["approve", "request_changes", "review_again"].includes(option.decision);
  return aboutPlan || scope === "plan" ? option : { ...option, label: `${option.label} the run` };
}

type ChoicesProps = {
  loaded: boolean;
  verdicts: ReturnType<typeof verdictChoices>;
  onChoose: (dialog: OpenDialog) => void;
};

function Choices({ loaded, verdicts, onChoose }: ChoicesProps) {
  const {
    run,
    workReading: { work, latest },
  } = useWorkbench();
  const phone = useIsPhone();
  const [onPlan] = useDraft("comments");
  const onCode = useLineDrafts(run.id, run.root_trace_id).filter(
    ({ attempt, text }) => attempt === latest && text,
  );
  const comments = verdicts.length > 0 ? onCode : onPlan;
  const [edit] = useDraft("edit");
  const [pointedAt, setPointedAt] = useState<string | null>(null);
  const decisions = run.allowed_decisions
    .map((option) => namingTheRun(option, run))
    .flatMap((option) => {
      // Nobody approves a text that has not reached their screen.
      const disabled = option.decision === "approve" && !loaded;
      const plain = {
        ...DECISIONS[option.decision],
        ...option,
        id: option.decision as string,
        disabled,
        run: () => onChoose({ option }),
      };
      if (option.decision !== "approve") return [plain];
      const editing = {
        id: "edit",
        icon: Pencil,
        keys: "e",
        label: edit ? "Continue editing" : "Edit and approve",
        effect: "Lets you change the text, then approves your version.",
        run: () => onChoose({ option, editing: true }),
      };
      return [plain, { ...plain, ...editing }];
    });
  // Beside a verdict on the work, what concerns the plan is the rarer step.
  const quiet = verdicts.length > 0 ? [...QUIET, "request_changes"] : QUIET;
  const rank = ({ id }: { id: string }) => ORDER.indexOf(id) + (quiet.includes(id) ? ORDER.length : 0);
  const choices = [...verdicts, ...decisions].sort((left, right) => rank(left) - rank(right));
  useCommands(
    "Decide",
    choices.filter(({ disabled }) => !disabled),
  );

  // While the work goes on by itself, a phone's room is for the tasks and their decisions.
  const tucked = phone && run.phase === "build" && !run.attention && verdicts.length === 0;
  const needed = run.attention || (verdicts.length > 0 && work?.needs_person);
  // Signing is the main action only where it overrules nothing.
  const main = work?.validation?.outcome === "failed" ? ["approve"] : ["approve", "sign"];
  const awaitsSignature =
    !hasEnded(run) && (verdicts.length > 0 || (run.approved_revision === null && run.revision > 0));
  const inView = phone ? choices.slice(0, tucked ? 0 : 2) : choices;
  const explained = choices.find(({ id }) => id === pointedAt) ?? (needed ? choices[0] : null);
  return (
    <div className={tucked ? "flex items-center justify-between gap-2" : "flex flex-col gap-2"}>
      {awaitsSignature && <OwnWorkNote run={run} />}
      <div className="flex min-h-5 items-center gap-2 text-muted text-xs">
        <p className="min-w-0 flex-1">
          {explained ? (
            <>
              <strong className="text-ink">{explained.label}:</strong> {explained.effect}
            </>
          ) : work?.may_revoke && verdicts.length > 0 ? (
            "The signature stands until a person revokes it."
          ) : verdicts.length > 0 ? (
            "You can decide on this attempt without waiting."
          ) : (
            <WaitingText run={run} />
          )}
        </p>
        {!!comments?.length && (
          <Badge tone="accent" icon={MessageSquare}>
            {plural(comments.length, "draft comment")}
          </Badge>
        )}
      </div>
      <div className="flex shrink-0 flex-wrap gap-2 pb-1 empty:hidden">
        {inView.map(({ id, label, effect, icon, keys, disabled, run: choose }) => (
          <Button
            key={id}
            variant={main.includes(id) ? "primary" : quiet.includes(id) ? "ghost" : "secondary"}
            icon={icon}
            keys={keys}
            disabled={disabled}
            aria-description={effect}
            className="max-md:flex-1 @max-3xl:[&>span]:hidden"
            onClick={choose}
            onPointerEnter={({ pointerType }) => pointerType === "mouse" && setPointedAt(id)}
            onPointerLeave={() => setPointedAt(null)}
            onFocus={() => phone || setPointedAt(id)}
            onBlur={() => setPointedAt(null)}
          >
            {label}
          </Button>
        ))}
        {inView.length < choices.length && (
          <Menu trigger={<IconButton variant="secondary" icon={Ellipsis} label="More decisions" />}>
            {choices.slice(inView.length).map(({ id, label, icon, run: choose }) => (
              <MenuItem key={id} icon={icon} onSelect={choose}>
                {label}
              </MenuItem>
            ))}
          </Menu>
        )}
      </div>
    </div>
  );
}

/** Whose turn it is, and whether the agent has heard. */
function WaitingText({ run }: { run: RunView }) {
  if (run.imported) return "An imported copy takes no decision.";
  if (run.checkout && hasEnded(run)) return "This run has ended.";
  if (run.attention) return "This waits for someone who may decide in this project.";
  if (run.phase === "build" && run.allowed_decisions.length > 0 && (run.collected || run.scope === "tasks"))
    return "The decisions here are about the whole run, not one task.";
  if (run.waiting_on === "model") return "A model is working on this. You need not wait for it.";
  if (run.decisions.length + run.rounds.length === 0)
    return hasEnded(run) ? "This run has ended." : "It is the agent's turn.";
  return run.collected ? (
    <Status tone="success" icon={CheckCheck} label="The agent has collected the decision." className="flex" />
  ) : (
    <Status
      tone="warning"
      icon={Clock}
      label="The agent has not collected the decision yet."
      className="flex"
    />
  );
}

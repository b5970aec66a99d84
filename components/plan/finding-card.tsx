import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Prose } from "@/components/document/prose";
import { useHasRole } from "@/components/shell/session";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { TextareaField } from "@/components/ui/input";
import { Facts } from "@/components/ui/layout";
import { LIMITS } from "@/server/protocol/limits";
import type { Finding } from "@/server/protocol/run/records";
import { hasEnded } from "@/server/protocol/run/state";
import { useView, useWorkbench } from "./context";
import { FINDING_STATES, SEVERITIES } from "./looks";
import { Quote } from "./quote";

const HISTORY: Record<Finding["history"][number]["kind"], string> = {
  rebutted: "answered",
  still_open: "kept it open",
  resolved: "found it resolved",
  waived: "waived it",
};

function moment({ round_index, revision }: Pick<Finding, "round_index" | "revision">): string {
  return round_index === null ? `revision ${revision}` : `round ${round_index}`;
}

type Props = {
  finding: Finding;
  /** Beside its quote, above a plan that does not hold the quote, or away from the plan. */
  place?: "pinned" | "unpinned" | "apart";
  badge?: ReactNode;
};

export function FindingCard({ finding, place = "apart", badge }: Props) {
  const { run, reading } = useWorkbench();
  const [, setView] = useView();
  const [waiving, setWaiving] = useState(false);
  const mayWaive =
    useHasRole(run.project_id, "reviewer") &&
    finding.status === "open" &&
    !hasEnded(run) &&
    !run.may_not_sign;
  // The title of a person's or a free-text finding is only its first line.
  const titled = finding.origin === "structured";
  const showInPlan = () =>
    setView({
      tab: "plan",
      finding: finding.id,
      source: null,
      rev: finding.status === "open" || finding.revision === reading.seen.revision ? null : finding.revision,
    });

  return (
    <section
      aria-label={`Finding ${finding.id}`}
      data-note={finding.id}
      tabIndex={-1}
      className="scroll-my-24 rounded-lg border bg-raised"
    >
      <div className="flex flex-col gap-1.5 p-3">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-mono text-muted text-xs">{finding.id}</span>
          <StatusBadge {...SEVERITIES[finding.severity]} />
          {finding.status !== "open" && <StatusBadge {...FINDING_STATES[finding.status]} />}
          {badge}
          <Facts className="max-md:order-last max-md:w-full">
            <span>{finding.by.name}</span>
            <span>{moment(finding)}</span>
          </Facts>
          <span className="-my-1 -mr-1 ml-auto flex max-md:-my-3">
            {place === "apart" && finding.quote && (
              <Button size="sm" variant="ghost" onClick={showInPlan}>
                Show in plan
              </Button>
            )}
            {mayWaive && (
              <Button
                size="sm"
                variant="ghost"
                aria-label={`Waive ${finding.id}`}
                onClick={() => setWaiving(true)}
              >
                Waive
              </Button>
            )}
          </span>
        </div>
        {titled && <Prose text={finding.title} className="font-medium" />}
        {place !== "pinned" && finding.quote && <Quote text={finding.quote} />}
        {finding.detail && <Prose text={finding.detail} />}
      </div>
      {finding.history.map((entry, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a history only grows.
        <div key={index} className="border-t bg-panel px-3 py-2 last:rounded-b-lg">
          <p className="wrap-anywhere mb-0.5 text-muted text-xs">
            <strong className="text-ink">{entry.by.name}</strong> {HISTORY[entry.kind]} · {moment(entry)}
          </p>
          <Prose text={entry.note} />
        </div>
      ))}
      {waiving && <WaiveDialog finding={finding} onClose={() => setWaiving(false)} />}
    </section>
  );
}

function WaiveDialog({ finding, onClose }: { finding: Finding; onClose: () => void }) {
  const { run, reading } = useWorkbench();
  const waive = useMutation(
    useTRPC().runs.waive.mutationOptions({
      onSuccess: (result) => {
        reading.acted(result, result.version === reading.seen.version + 1);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title={`Waive ${finding.id}`}
      description="The finding stops counting against the plan. This does not approve the plan."
      action="Waive"
      call={waive}
      onClose={onClose}
      onSubmit={(field) => waive.mutate({ id: run.id, finding_id: finding.id, reason: field("reason") })}
    >
      <Quote text={finding.title} />
      <TextareaField label="Reason" name="reason" required maxLength={LIMITS.noteCharacters} />
    </FormDialog>
  );
}

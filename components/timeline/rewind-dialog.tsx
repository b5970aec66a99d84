import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowRight, LoaderCircle } from "lucide-react";
import { useState } from "react";
import { useCounter, useInterval } from "usehooks-ts";
import { IMMUTABLE, trpcClient, useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { STATUSES } from "@/components/trace/looks";
import { StepDialog } from "@/components/trace/step-dialog";
import { treeKey, useTrace } from "@/components/tree/live";
import { Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SelectField } from "@/components/ui/input";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import type { RunView } from "@/server/features/runs/wire";
import type { RewindPreview } from "@/server/features/traces/wire";
import { plural } from "@/server/protocol/text";

type Props = {
  run: RunView;
  sequence: number;
  selectedId: string | null;
  onClose: () => void;
  onRewound: () => void;
};

export function RewindDialog({ run, sequence, selectedId, onClose, onRewound }: Props) {
  const selected = useTrace(selectedId).data;
  const below = selected?.run_id === run.id ? [...selected.ancestors, selected].slice(1) : [];
  const [id, setId] = useState(run.root_trace_id);
  // A preview replays the run, so it is made again only on request.
  const [previewedAt, setPreviewedAt] = useState(run.sequence);
  const preview = useQuery({
    queryKey: treeKey(run, "rewind", id, sequence, previewedAt),
    queryFn: () => trpcClient.traces.previewRewind.query({ id, sequence }),
    ...IMMUTABLE,
    gcTime: 0,
  });
  const rewind = useMutation(useTRPC().traces.rewind.mutationOptions());
  const since = run.sequence - previewedAt;

  return (
    <StepDialog
      title={`Rewind to event ${sequence.toLocaleString("en")}`}
      description="Tasks go back to what they were then, and work in flight is refused. Nothing is deleted: what is abandoned stays readable."
      action="Rewind"
      danger
      run={run}
      draftOf="rewind"
      call={rewind}
      disabled={!preview.data || preview.data.refusal !== null}
      className="md:max-w-2xl"
      onClose={onClose}
      send={(reason) => rewind.mutateAsync({ id, sequence, reason })}
      onDone={() => {
        toast.success(`Rewound to event ${sequence.toLocaleString("en")}`);
        onRewound();
      }}
    >
      {run.checkout && (
        <Notice tone="warning" title="This changes only the record.">
          It stops no coding agent or sub-agent, and undoes no change to a file.
        </Notice>
      )}
      {below.length > 0 && (
        <SelectField
          label="What to rewind"
          value={id}
          disabled={rewind.isPending}
          onChange={(event) => setId(event.target.value)}
          options={below.map((trace) => [trace.id, `Only “${reveal(trace.title)}” and what is below it`])}
        >
          <option value={run.root_trace_id}>The whole run</option>
        </SelectField>
      )}
      {preview.isPending && (
        <Working>{`Replaying ${plural(sequence, "event")} to see what would change`}</Working>
      )}
      <ErrorNotice error={preview.error} />
      {preview.data && <Preview {...preview.data} />}
      {rewind.isPending ? (
        <Working>Rewinding. It goes on if you close this</Working>
      ) : (
        since > 0 && (
          <Notice
            tone="warning"
            title={`${plural(since, "event")} since this preview.`}
            action={
              <Button size="sm" onClick={() => setPreviewedAt(run.sequence)}>
                Preview again
              </Button>
            }
          >
            The rewind undoes those too, where they concern these tasks.
          </Notice>
        )
      )}
    </StepDialog>
  );
}

/** The server does this in one call, so all that is known is how long it has taken. */
function Working({ children }: { children: string }) {
  const { count: seconds, increment } = useCounter();
  useInterval(increment, 1000);
  return (
    <div
      role="progressbar"
      aria-label={children}
      className="flex items-center gap-2 rounded-md bg-hover px-3 py-2"
    >
      <LoaderCircle aria-hidden className="size-3.5 shrink-0 animate-spin text-muted" />
      <span className="flex-1">{children}…</span>
      {seconds > 0 && <span className="text-muted text-xs tabular-nums">{seconds} s</span>}
    </div>
  );
}

/** What is lost comes first. */
function rank({ from, to }: RewindPreview["changes"][number]): number {
  return to === "abandoned" ? 0 : from === to ? 2 : 1;
}

function Preview({ refusal, abandoned, restored, changes }: RewindPreview) {
  if (refusal)
    return (
      <Notice role="alert" tone="warning" title="This cannot be rewound.">
        {refusal}
      </Notice>
    );
  const unlisted = abandoned + restored - changes.length;
  return (
    <section aria-label="What would change" className="rounded-md border">
      <p className="border-b bg-panel px-3 py-2">
        <strong>Abandons {plural(abandoned, "task")}</strong> and restores {plural(restored, "task")}.
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the keys. */}
      <ul tabIndex={0} aria-label="Tasks" className="max-h-52 divide-y overflow-y-auto -outline-offset-2">
        {changes
          .toSorted((left, right) => rank(left) - rank(right))
          .map(({ id, title, from, to }) => (
            <li key={id} className="flex flex-wrap items-center gap-x-2 px-3 py-1.5">
              <span className="min-w-0 flex-1 basis-48 truncate">{reveal(title)}</span>
              <span className="flex items-center gap-2 text-muted text-xs">
                {from !== to && STATUSES[from].label}
                {from !== to && <ArrowRight role="img" aria-label="becomes" className="size-3" />}
                <Status
                  {...STATUSES[to]}
                  label={from === to && to === "running" ? "Starts a new attempt" : STATUSES[to].label}
                  className="text-ink"
                />
              </span>
            </li>
          ))}
        {unlisted > 0 && <li className="px-3 py-1.5 text-muted">and {unlisted.toLocaleString("en")} more</li>}
      </ul>
    </section>
  );
}

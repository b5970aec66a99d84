import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useHasRole } from "@/components/shell/session";
import { IconButton } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { Checkbox, TextareaField } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import type { Copies } from "@/server/features/records/wire";
import { PROGRESS_LABELS } from "@/server/protocol/run/progress";
import { plural } from "@/server/protocol/text";

type Props = { run: { id: string; project_id: string; title: string } };

/** A button for the project's admins, and nothing for anyone else. */
export function PurgeRun({ run }: Props) {
  const [asking, setAsking] = useState(false);
  if (!useHasRole(run.project_id, "admin")) return null;
  return (
    <>
      <IconButton icon={Trash2} label="Purge this run" onClick={() => setAsking(true)} />
      {asking && <Confirm run={run} onClose={() => setAsking(false)} />}
    </>
  );
}

function Confirm({ run, onClose }: Props & { onClose: () => void }) {
  const router = useRouter();
  const client = useQueryClient();
  const { purges } = useTRPC();
  const found = useQuery(purges.copies.queryOptions({ id: run.id }, { gcTime: 0 }));
  const copies = found.data?.items ?? [];
  const purgeOne = useMutation(purges.create.mutationOptions()).mutateAsync;
  const purge = useMutation({
    async mutationFn({ ids, reason }: { ids: string[]; reason: string }) {
      for (const id of ids) await purgeOne({ id, reason });
    },
    onSuccess(_, { ids }) {
      toast.success(ids.length > 1 ? `${ids.length} runs were purged` : "The run was purged");
      router.replace("/runs");
      // Reset, not refreshed: a page goes on showing what it had when a refresh fails.
      client.resetQueries({ predicate: ({ queryHash }) => ids.some((id) => queryHash.includes(id)) });
      client.invalidateQueries();
    },
  });
  function submit(field: (name: string) => string) {
    // This run goes last, so that its page is still there if another fails.
    const others = field("copies") ? copies.map(({ id }) => id) : [];
    purge.mutate({ ids: [...others, run.id], reason: field("reason") });
  }
  return (
    <FormDialog
      danger
      title={`Purge “${run.title}”?`}
      description="Its plans, reviews, tasks, code, check output, comments, sub-agents' changes and signature are deleted for everyone, and its refusals are forgotten. Who purged it, when and why remain, and the audit log keeps who decided what."
      action="Purge"
      call={{ isPending: purge.isPending, error: purge.error ?? found.error }}
      disabled={found.isPending}
      onClose={onClose}
      onSubmit={submit}
    >
      {copies.length > 0 && <OtherRuns copies={copies} />}
      <TextareaField
        label="Reason"
        hint="It is kept, so leave out whatever you are removing."
        name="reason"
        maxLength={1000}
        required
      />
      <Checkbox required>I understand that this cannot be undone</Checkbox>
    </FormDialog>
  );
}

function OtherRuns({ copies }: { copies: Copies }) {
  return (
    <div className="flex flex-col gap-2 rounded-lg bg-warning-soft p-3">
      <p>
        {plural(copies.length, "other run holds", "other runs hold")} some of its words or code, from a
        repeated verdict, inherited work or an import. That stays unless you purge{" "}
        {copies.length > 1 ? "them" : "it"} too.
      </p>
      <ul aria-label="Other runs" className="max-h-40 overflow-y-auto">
        {copies.map(({ id, title, progress }) => (
          <li key={id} className="flex justify-between gap-3 p-0.5">
            <a href={`/runs/${id}`} target="_blank" rel="noreferrer" className="truncate underline">
              {title}
            </a>
            <span className="shrink-0">{PROGRESS_LABELS[progress]}</span>
          </li>
        ))}
      </ul>
      <Checkbox name="copies">Also purge {plural(copies.length, "other run")}</Checkbox>
    </div>
  );
}

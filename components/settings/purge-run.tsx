import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useHasRole } from "@/components/shell/session";
import { IconButton } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { Checkbox, TextareaField } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";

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
  const purge = useMutation(
    useTRPC().purges.create.mutationOptions({
      onSuccess() {
        toast.success("The run was purged");
        router.replace("/runs");
        // Reset, not refreshed: a page goes on showing what it had when a refresh fails.
        client.resetQueries({ predicate: ({ queryHash }) => queryHash.includes(run.id) });
        client.invalidateQueries();
      },
    }),
  );
  return (
    <FormDialog
      danger
      title={`Purge “${run.title}”?`}
      description="Its plans, reviews, decisions, tasks, collected code and signature are deleted for everyone. Only who purged it, when and why remain. Its refusals are forgotten. Other runs with the same plan or work keep what they copied from it."
      action="Purge"
      call={purge}
      onClose={onClose}
      onSubmit={(field) => purge.mutate({ id: run.id, reason: field("reason") })}
    >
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

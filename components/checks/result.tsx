import { useMutation } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Prose } from "@/components/document/prose";
import { SEVERITIES } from "@/components/plan/looks";
import { StatusBadge } from "@/components/ui/badge";
import { Button, buttonStyle } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { TextareaField } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import type { CheckView } from "@/server/features/insights/wire/shapes";

type Props = { result: NonNullable<CheckView["result"]>; onStale: () => unknown };

const DID = { approve: "approved", request_changes: "requested changes" };
const WOULD = { approve: "would approve", request_changes: "would request changes" };

export function Result({ result, onStale }: Props) {
  const { verdict, answer, reviewer, answered_by, run_id, revoke } = result;
  const [revoking, setRevoking] = useState(false);
  const actions = (
    <div className="flex gap-2 max-md:w-full max-md:*:flex-1">
      <Link href={`/runs/${run_id}`} prefetch={false} className={buttonStyle()}>
        Open the run
      </Link>
      {revoke && (
        <Button variant="danger" icon={Undo2} onClick={() => setRevoking(true)}>
          Revoke approval
        </Button>
      )}
    </div>
  );
  return (
    <>
      <Notice
        tone={verdict === answer ? "success" : "warning"}
        title={verdict === answer ? "The model agrees." : "The model disagrees."}
        action={actions}
      >
        {reviewer} {DID[verdict]}, and {answered_by} {WOULD[answer]}.
      </Notice>
      <Prose text={result.summary} className="max-w-[52rem]" />
      {result.findings.map((finding) => (
        <p key={finding.id} className="wrap-anywhere flex gap-2">
          <StatusBadge {...SEVERITIES[finding.severity]} />
          {finding.title}
        </p>
      ))}
      {revoking && <RevokeDialog result={result} onStale={onStale} onClose={() => setRevoking(false)} />}
    </>
  );
}

function RevokeDialog({ result: { run_id, revoke }, onStale, onClose }: Props & { onClose: () => void }) {
  const decide = useMutation(
    useTRPC().runs.decide.mutationOptions({
      onSuccess() {
        toast.success("Approval revoked");
        onClose();
      },
      onSettled: () => onStale(),
    }),
  );
  return (
    <FormDialog
      title="Revoke approval"
      description="Takes the approval back. The agent must stop and revise its plan."
      action="Revoke approval"
      danger
      disabled={!revoke}
      call={decide}
      onClose={onClose}
      onSubmit={(field) =>
        revoke &&
        decide.mutate({ ...revoke, id: run_id, decision: "request_changes", reason: field("reason") })
      }
    >
      <TextareaField
        label="What must change"
        hint="The agent reads this, and it stays on the record."
        name="reason"
        required
      />
    </FormDialog>
  );
}

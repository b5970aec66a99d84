import { useMutation, useQuery } from "@tanstack/react-query";
import { Share2 } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Row, Rows } from "@/components/settings/parts";
import { useCommands } from "@/components/shell/commands";
import { useHasRole } from "@/components/shell/session";
import { Button, IconButton } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { InputField, SelectField } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { plural } from "@/server/protocol/text";

const LIVES_IN_DAYS = [1, 7, 30, 90];

/** A button for the project's reviewers and admins, and nothing for anyone else. */
export function ShareRun({ run }: { run: { id: string; project_id: string } }) {
  const [open, setOpen] = useState(false);
  const mayShare = useHasRole(run.project_id, "reviewer");
  useCommands("Run", [mayShare && { label: "Share a read-only link", run: () => setOpen(true) }]);
  if (!mayShare) return null;
  return (
    <>
      <IconButton icon={Share2} label="Share this run" onClick={() => setOpen(true)} />
      {open && <ShareDialog id={run.id} onClose={() => setOpen(false)} />}
    </>
  );
}

function ShareDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const { links } = useTRPC();
  const list = useQuery(links.list.queryOptions({ id }, { staleTime: 0 }));
  const listAgain = { onSettled: () => list.refetch() };
  const create = useMutation(links.create.mutationOptions(listAgain));
  const revoke = useMutation(links.revoke.mutationOptions(listAgain));
  const items = list.data?.items ?? [];
  const url = revoke.data?.id === create.data?.id ? null : create.data?.url;

  return (
    <Dialog
      title="Share this run"
      description="Anyone with the link reads this run, live, without signing in: the user's words, its plans, files, reviews, tasks and who decided. It shows code too: every change that is collected, and the checks' output. They change nothing and see no other run."
      onClose={onClose}
    >
      <Form
        className="md:grid md:grid-cols-[1fr_auto_auto] md:items-end md:gap-2"
        onSubmit={(field) =>
          create.mutate({ id, label: field("label").trim() || null, expires_in_days: Number(field("days")) })
        }
      >
        <InputField label="Who it is for (optional)" name="label" maxLength={100} autoComplete="off" />
        <SelectField
          label="Expires in"
          name="days"
          defaultValue={7}
          options={LIVES_IN_DAYS.map((days) => [days, plural(days, "day")])}
        />
        <Button type="submit" variant="primary" busy={create.isPending}>
          Create link
        </Button>
      </Form>
      <ErrorNotice error={create.error ?? revoke.error ?? list.error} />
      {url && (
        <div role="status" className="flex flex-col gap-1.5">
          <CopyableCommand text={url} label="Copy the link" />
          <p className="text-muted text-xs">Copy it now. The server keeps only a hash of it.</p>
        </div>
      )}
      {items.length > 0 && (
        <Section title="Links that work" count={items.length}>
          <Rows label="Links">
            {items.map((link) => (
              <Row
                key={link.id}
                title={link.label ?? "No label"}
                note={
                  <>
                    By {link.created_by} <Time at={link.created_at} />, expires <Time at={link.expires_at} />
                  </>
                }
              >
                <Button
                  size="sm"
                  busy={revoke.isPending && revoke.variables.link_id === link.id}
                  onClick={() => revoke.mutate({ id, link_id: link.id })}
                >
                  Revoke
                </Button>
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </Dialog>
  );
}

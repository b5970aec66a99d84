import { useMutation, useQuery } from "@tanstack/react-query";
import { Clock, UserPlus } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Choices } from "@/components/ui/choices";
import { FormDialog } from "@/components/ui/form-dialog";
import { InputField } from "@/components/ui/input";
import { Facts, Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { Role } from "@/server/protocol/actor";
import { EmptyNote, Row, Rows, ShownOnce } from "./parts";
import { type InProject, ROLE_LOOKS, useRefreshAfter } from "./project";

export function Invitations({ project }: InProject) {
  const trpc = useTRPC();
  const project_id = project.id;
  const [inviting, setInviting] = useState(false);
  const query = useQuery(trpc.invitations.list.queryOptions({ project_id }));
  const revoke = useMutation(trpc.invitations.revoke.mutationOptions(useRefreshAfter()));
  const action = (
    <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
      Invite
    </Button>
  );
  return (
    <Section title="Invitations" count={query.data?.items.length} action={action}>
      <ErrorNotice error={revoke.error} />
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyNote>No invitation is open. Invite someone to get a link that you can send them.</EmptyNote>
          ) : (
            <Rows label="Invitations">
              {items.map(({ id, email, role, invited_by, expires_at }) => {
                const expired = Date.parse(expires_at) < Date.now();
                const note = (
                  <Facts>
                    <span>{ROLE_LOOKS[role].label}</span>
                    <span>invited by {invited_by}</span>
                    <span>
                      {expired ? "expired" : "expires"} <Time at={expires_at} />
                    </span>
                  </Facts>
                );
                return (
                  <Row
                    key={id}
                    note={note}
                    title={
                      <>
                        {email}{" "}
                        {expired && (
                          <Badge tone="warning" icon={Clock}>
                            Expired
                          </Badge>
                        )}
                      </>
                    }
                  >
                    <Button
                      aria-label={`Revoke the invitation of ${email}`}
                      disabled={revoke.isPending}
                      onClick={() => revoke.mutate({ project_id, invitation_id: id })}
                    >
                      Revoke
                    </Button>
                  </Row>
                );
              })}
            </Rows>
          )
        }
      </Loaded>
      {inviting && <Invite project={project} onClose={() => setInviting(false)} />}
    </Section>
  );
}

function Invite({ project, onClose }: InProject & { onClose: () => void }) {
  const [role, setRole] = useState<Role>("reviewer");
  const invite = useMutation(useTRPC().invitations.create.mutationOptions(useRefreshAfter()));
  if (invite.data?.link) {
    return (
      <ShownOnce
        title={`Send this link to ${invite.data.email}`}
        description="It works once, for seven days. Whoever holds it can join, so send it privately."
        what="link"
        secret={invite.data.link}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={`Invite to ${project.name}`}
      action="Make the link"
      call={invite}
      onClose={onClose}
      onSubmit={(field) => invite.mutate({ project_id: project.id, email: field("email"), role })}
    >
      <InputField
        label="Email"
        hint="They sign in with it, and alarms by mail go to it."
        name="email"
        type="email"
        autoComplete="off"
        required
      />
      <Choices label="Role" options={ROLE_LOOKS} value={role} onChange={setRole} />
    </FormDialog>
  );
}

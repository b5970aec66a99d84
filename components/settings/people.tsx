import { useMutation } from "@tanstack/react-query";
import { ChevronDown, UserMinus } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Choices } from "@/components/ui/choices";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import type { MemberView } from "@/server/features/team/wire";
import { Invitations } from "./invitations";
import { Row, Rows } from "./parts";
import { type InProject, ROLE_LOOKS, usePeople, useRefreshAfter } from "./project";

export function People({ project }: InProject) {
  const isAdmin = project.role === "admin";
  return (
    <>
      <Loaded query={usePeople(project)}>
        {({ items }) => (
          <Section title="Members" count={items.length}>
            <Rows label="Members">
              {items.map((member) => (
                <Member key={member.id} project={project} member={member} />
              ))}
            </Rows>
          </Section>
        )}
      </Loaded>
      {isAdmin && <Invitations project={project} />}
    </>
  );
}

type MemberProps = InProject & { member: MemberView };

function Member({ project, member }: MemberProps) {
  const isMe = useMe().id === member.id;
  const [open, setOpen] = useState<"role" | "remove" | null>(null);
  const dialog = { project, member, onClose: () => setOpen(null) };
  const role = ROLE_LOOKS[member.role].label;
  return (
    <Row
      title={
        <>
          {member.name} {isMe && <Badge>You</Badge>}
        </>
      }
      note={member.email}
    >
      {project.role === "admin" ? (
        <>
          <Button
            className="w-26 justify-between px-2.5"
            aria-label={`${role}: change the role of ${member.name}`}
            onClick={() => setOpen("role")}
          >
            {role}
            <ChevronDown aria-hidden className="size-3.5 text-muted" />
          </Button>
          <IconButton icon={UserMinus} label={`Remove ${member.name}`} onClick={() => setOpen("remove")} />
        </>
      ) : (
        <span className="pr-1 text-muted">{role}</span>
      )}
      {open === "role" && <ChangeRole {...dialog} />}
      {open === "remove" && <Remove {...dialog} />}
    </Row>
  );
}

function ChangeRole({ project, member, onClose }: MemberProps & { onClose: () => void }) {
  const [role, setRole] = useState(member.role);
  const change = useMutation(useTRPC().people.changeRole.mutationOptions(useRefreshAfter(onClose)));
  return (
    <FormDialog
      title={`Change the role of ${member.name}`}
      description="It takes effect at once. Becoming a viewer also ends their devices' keys."
      action="Change role"
      call={change}
      onClose={onClose}
      onSubmit={() => change.mutate({ project_id: project.id, person_id: member.id, role })}
    >
      <Choices label="Role" options={ROLE_LOOKS} value={role} onChange={setRole} />
    </FormDialog>
  );
}

function Remove({ project, member, onClose }: MemberProps & { onClose: () => void }) {
  const remove = useMutation(useTRPC().people.remove.mutationOptions(useRefreshAfter(onClose)));
  return (
    <FormDialog
      danger
      title={`Remove ${member.name}?`}
      description={`They lose access to ${project.name} at once, and their devices' keys and open invitations end. Their decisions stay in the record. Shared keys that they made go on working until revoked.`}
      action="Remove"
      call={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate({ project_id: project.id, person_id: member.id })}
    />
  );
}

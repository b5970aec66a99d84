import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Ban, Plus } from "lucide-react";
import { useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { InputField } from "@/components/ui/input";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded, LoadMore } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { KeyView } from "@/server/features/team/wire";
import { EmptyNote, Row, Rows, ShownOnce } from "./parts";
import { type InProject, useRefreshAfter } from "./project";

type DialogProps = InProject & { onClose: () => void };

export function Keys({ project }: InProject) {
  const [open, setOpen] = useState<KeyView | "new" | null>(null);
  const query = useInfiniteQuery(useTRPC().keys.list.infiniteQueryOptions({ project_id: project.id }, PAGED));
  const keys = query.data?.pages.flatMap(({ items }) => items) ?? [];
  const dialog = { project, onClose: () => setOpen(null) };
  const action = (
    <Button variant="primary" icon={Plus} onClick={() => setOpen("new")}>
      New key
    </Button>
  );
  return (
    <Section title="Agent keys" action={action}>
      <Loaded query={query}>
        {() =>
          keys.length === 0 ? (
            <EmptyNote>
              This project has no keys, so no agent can reach it. Make one for each agent or machine.
            </EmptyNote>
          ) : (
            <Rows label="Keys">
              {keys.map((key) => (
                <KeyRow key={key.id} agentKey={key} onRevoke={() => setOpen(key)} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      <LoadMore query={query} />
      {open === "new" ? <NewKey {...dialog} /> : open && <Revoke {...dialog} agentKey={open} />}
    </Section>
  );
}

function KeyRow({ agentKey, onRevoke }: { agentKey: KeyView; onRevoke: () => void }) {
  const { name, created_at, created_by, revoked_at } = agentKey;
  const note = (
    <Facts>
      <span>
        Made by {created_by ?? "the server"} <Time at={created_at} />
      </span>
      {revoked_at && (
        <span>
          revoked <Time at={revoked_at} />
        </span>
      )}
    </Facts>
  );
  return (
    <Row title={name} note={note}>
      {revoked_at ? (
        <Badge icon={Ban}>Revoked</Badge>
      ) : (
        <Button aria-label={`Revoke ${name}`} onClick={onRevoke}>
          Revoke
        </Button>
      )}
    </Row>
  );
}

function NewKey({ project, onClose }: DialogProps) {
  const create = useMutation(useTRPC().keys.create.mutationOptions(useRefreshAfter()));
  if (create.data?.key) {
    return (
      <ShownOnce
        title={`The key for ${create.data.name}`}
        description={`Give it to the agent as COUNTERSIGN_KEY, with COUNTERSIGN_URL set to ${location.origin}.`}
        what="key"
        secret={create.data.key}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title="New key"
      action="Create key"
      call={create}
      onClose={onClose}
      onSubmit={(field) => create.mutate({ project_id: project.id, name: field("name") })}
    >
      <InputField
        label="Name"
        hint="Shown beside whatever the agent does."
        name="name"
        autoComplete="off"
        required
      />
    </FormDialog>
  );
}

function Revoke({ project, agentKey, onClose }: DialogProps & { agentKey: KeyView }) {
  const revoke = useMutation(useTRPC().keys.revoke.mutationOptions(useRefreshAfter(onClose)));
  return (
    <FormDialog
      danger
      title={`Revoke ${agentKey.name}?`}
      description="The key stops working at once, and so does every sub-task's token that came from it. This cannot be undone."
      action="Revoke key"
      call={revoke}
      onClose={onClose}
      onSubmit={() => revoke.mutate({ project_id: project.id, key_id: agentKey.id })}
    />
  );
}

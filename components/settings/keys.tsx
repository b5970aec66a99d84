import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Ban, Plus, ShieldCheck, UserRound } from "lucide-react";
import { useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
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
  const [trusting, setTrusting] = useState<KeyView | null>(null);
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
                <KeyRow
                  key={key.id}
                  agentKey={key}
                  onRevoke={() => setOpen(key)}
                  onTrust={() => setTrusting(key)}
                />
              ))}
            </Rows>
          )
        }
      </Loaded>
      <LoadMore query={query} />
      {open === "new" ? <NewKey {...dialog} /> : open && <Revoke {...dialog} agentKey={open} />}
      {trusting && <Trust project={project} agentKey={trusting} onClose={() => setTrusting(null)} />}
    </Section>
  );
}

type RowProps = { agentKey: KeyView; onRevoke: () => void; onTrust: () => void };

function KeyRow({ agentKey, onRevoke, onTrust }: RowProps) {
  const { name, created_at, created_by, revoked_at, person, trusted } = agentKey;
  const note = (
    <Facts>
      <span>
        {person ? "Logged in" : `Made by ${created_by ?? "the server"}`} <Time at={created_at} />
      </span>
      {revoked_at && (
        <span>
          revoked <Time at={revoked_at} />
        </span>
      )}
    </Facts>
  );
  const title = (
    <>
      {reveal(name)}
      {person && (
        <Badge icon={UserRound} className="max-w-full">
          <span className="truncate">Personal: {person.name}</span>
        </Badge>
      )}
      {trusted && (
        <Badge tone="success" icon={ShieldCheck}>
          Trusted
        </Badge>
      )}
    </>
  );
  const trust = trusted ? "Stop trusting" : "Trust";
  return (
    <Row title={title} note={note}>
      {!person && (
        <Button variant="ghost" aria-label={`${trust} ${name}`} onClick={onTrust}>
          {trust}
        </Button>
      )}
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
      description={`The key stops working at once, and so does every sub-task's token that came from it. This cannot be undone.${agentKey.trusted ? " Its past evidence still counts: if the key has leaked, stop trusting it too." : ""}`}
      action="Revoke key"
      call={revoke}
      onClose={onClose}
      onSubmit={() => revoke.mutate({ project_id: project.id, key_id: agentKey.id })}
    />
  );
}

const TRUST_EFFECTS = {
  on: "Where this project asks for trusted evidence, all that this key has sent or will send counts. Trust only a key that no agent can read, such as your CI's.",
  off: "Where this project asks for trusted evidence, nothing that this key has sent counts from now on.",
};

function Trust({ project, agentKey, onClose }: DialogProps & { agentKey: KeyView }) {
  const change = useMutation(useTRPC().keys.trust.mutationOptions(useRefreshAfter(onClose)));
  const trusted = !agentKey.trusted;
  return (
    <FormDialog
      title={`${trusted ? "Trust" : "Stop trusting"} ${agentKey.name}?`}
      description={TRUST_EFFECTS[trusted ? "on" : "off"]}
      action={trusted ? "Trust key" : "Stop trusting"}
      call={change}
      onClose={onClose}
      onSubmit={() => change.mutate({ project_id: project.id, key_id: agentKey.id, trusted })}
    />
  );
}

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { IconButton } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { InputField, Select } from "@/components/ui/input";
import type { InProject } from "./project";

export function ProjectSwitcher({ project, onChange }: InProject & { onChange: (id: string) => void }) {
  const { projects } = useMe();
  const [creating, setCreating] = useState(false);
  return (
    <div className="flex gap-1">
      <Select
        aria-label="Project"
        className="min-w-0 flex-1"
        value={project.id}
        onChange={({ target }) => onChange(target.value)}
        options={projects.map(({ id, name }) => [id, name])}
      />
      {projects.some(({ role }) => role === "admin") && (
        <IconButton icon={Plus} label="New project" onClick={() => setCreating(true)} />
      )}
      {creating && <NewProject onCreated={onChange} onClose={() => setCreating(false)} />}
    </div>
  );
}

function NewProject({ onCreated, onClose }: { onCreated: (id: string) => void; onClose: () => void }) {
  const trpc = useTRPC();
  const client = useQueryClient();
  const create = useMutation(
    trpc.projects.create.mutationOptions({
      async onSuccess({ id }) {
        await client.invalidateQueries(trpc.session.me.queryFilter());
        onCreated(id);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title="New project"
      description="It has its own people, keys, settings and runs. You are its first admin."
      action="Create project"
      call={create}
      onClose={onClose}
      onSubmit={(field) => create.mutate({ name: field("name") })}
    >
      <InputField label="Name" name="name" autoComplete="off" required />
    </FormDialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Input, Select, Textarea } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { roleCovers } from "@/server/protocol/actor";
import { jsonPlan } from "@/server/protocol/json-plan";
import type { Plan } from "@/server/protocol/text";

export function useWritableProjects() {
  return useMe().projects.filter(({ role }) => roleCovers(role, "reviewer"));
}

type StartProps = { create: { isPending: boolean; isSuccess: boolean }; children: string };

/** The submit button, after the field `project` for someone who has a choice. */
export function StartButton({ create, children }: StartProps) {
  const projects = useWritableProjects();
  return (
    <>
      {projects.length > 1 && (
        <Select name="project" aria-label="Project" options={projects.map(({ id, name }) => [id, name])} />
      )}
      <Button
        type="submit"
        variant="primary"
        className="max-md:flex-1"
        busy={create.isPending || create.isSuccess}
      >
        {children}
      </Button>
    </>
  );
}

/** Creates a run from a form, and opens it. */
export function useCreateRun() {
  const router = useRouter();
  const projects = useWritableProjects();
  const create = useMutation(
    useTRPC().runs.create.mutationOptions({ onSuccess: (run) => router.push(`/runs/${run.id}`) }),
  );
  return { create, projectIn: (field: (name: string) => string) => field("project") || projects[0]?.id };
}

function asPlan(text: string): Plan {
  try {
    return jsonPlan(text);
  } catch {
    return text;
  }
}

/** Starts a run from pasted text, and opens it. */
export function NewPlanForm() {
  const { create, projectIn } = useCreateRun();
  return (
    <Form
      className="gap-2"
      onSubmit={(field) =>
        create.mutate({
          scope: "plan",
          plan: asPlan(field("plan")),
          project_id: projectIn(field),
          author: field("author").trim() ? { model: field("author") } : null,
        })
      }
    >
      <Textarea
        name="plan"
        aria-label="Plan"
        placeholder="Markdown or JSON"
        required
        rows={8}
        spellCheck={false}
        className="font-mono text-xs leading-5"
      />
      <ErrorNotice error={create.error} />
      <div className="flex flex-wrap gap-2">
        <Input
          name="author"
          aria-label="The model that wrote it"
          placeholder="The model that wrote it (optional)"
          className="flex-1 basis-72"
        />
        <StartButton create={create}>Send for review</StartButton>
      </div>
    </Form>
  );
}

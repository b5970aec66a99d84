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

/** The field `project`, for someone who has a choice. */
export function ProjectSelect() {
  const projects = useWritableProjects();
  if (projects.length < 2) return null;
  return (
    <Select name="project" aria-label="Project">
      {projects.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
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
  const router = useRouter();
  const projects = useWritableProjects();
  const create = useMutation(
    useTRPC().runs.create.mutationOptions({ onSuccess: (run) => router.push(`/runs/${run.id}`) }),
  );
  return (
    <Form
      className="gap-2"
      onSubmit={(field) =>
        create.mutate({
          scope: "plan",
          plan: asPlan(field("plan")),
          project_id: field("project") || projects[0]?.id,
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
        <ProjectSelect />
        <Button
          type="submit"
          variant="primary"
          className="max-md:flex-1"
          busy={create.isPending || create.isSuccess}
        >
          Send for review
        </Button>
      </div>
    </Form>
  );
}

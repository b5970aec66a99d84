import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { ProjectSelect, useWritableProjects } from "@/components/runs/new-plan";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Textarea } from "@/components/ui/input";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { AgentsView } from "@/server/protocol/wire/run-views";

const REACHES = {
  build: {
    label: "Build it",
    effect: "Builders write documents, and each report is validated. They have no shell, files or network.",
    input: { scope: "full", builtin: true },
  },
  plan: {
    label: "Stop at the approved plan",
    effect: "The run ends with a plan that has its second signature.",
    input: { scope: "plan", builtin: true },
  },
  code: {
    label: "Hand the plan to my coding agent",
    effect: "For work on code. Claude Code or Codex builds it on your machine, and its result is validated.",
    input: { scope: "full", builtin: "planning" },
  },
} as const;
type Reach = keyof typeof REACHES;

/** Starts a run of the built-in agents from a request, and opens it. */
export function NewRunForm() {
  const agents = useQuery(useTRPC().runs.agents.queryOptions());
  return (
    <Loaded query={agents}>
      {(view) =>
        view.cannot_plan ? <Notice tone="warning">{view.cannot_plan}</Notice> : <RequestForm {...view} />
      }
    </Loaded>
  );
}

function RequestForm({ planner, cannot_build, warning }: AgentsView) {
  const router = useRouter();
  const projects = useWritableProjects();
  const create = useMutation(
    useTRPC().runs.create.mutationOptions({ onSuccess: (run) => router.push(`/runs/${run.id}`) }),
  );
  return (
    <Form
      onSubmit={(field) =>
        create.mutate({
          ...REACHES[field("reach") as Reach].input,
          request: field("request"),
          project_id: field("project") || projects[0]?.id,
        })
      }
    >
      <Field label="What do you need?">
        {(control) => <Textarea {...control} name="request" required autoFocus rows={5} />}
      </Field>
      <fieldset className="flex flex-col gap-1.5">
        <legend className="mb-1.5 font-medium">How far should it go?</legend>
        {Object.entries(REACHES).map(([reach, { label, effect }]) => (
          <label
            key={reach}
            className="flex gap-2.5 rounded-md border px-3 py-2 has-checked:border-accent has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name="reach"
              value={reach}
              disabled={reach === "build" && !!cannot_build}
              defaultChecked={reach === (cannot_build ? "plan" : "build")}
              className="mt-0.5 size-4 shrink-0 accent-accent-solid"
            />
            <span className="wrap-anywhere min-w-0">
              <strong className="block">{label}</strong>
              <span className="text-muted text-xs">{(reach === "build" && cannot_build) || effect}</span>
            </span>
          </label>
        ))}
      </fieldset>
      {warning && <Notice tone="warning">{warning}</Notice>}
      <ErrorNotice error={create.error} />
      <div className="flex flex-wrap items-center gap-2">
        <span className="wrap-anywhere flex-1 basis-56 text-muted text-xs">
          The agents run on {planner?.name}.
        </span>
        <ProjectSelect />
        <Button
          type="submit"
          variant="primary"
          className="max-md:flex-1"
          busy={create.isPending || create.isSuccess}
        >
          Start the run
        </Button>
      </div>
    </Form>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { StartButton, useCreateRun } from "@/components/runs/new-plan";
import { Choices } from "@/components/ui/choices";
import { Form } from "@/components/ui/form";
import { TextareaField } from "@/components/ui/input";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { AgentsView } from "@/server/features/runs/wire";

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
  const { create, projectIn } = useCreateRun();
  const [reach, setReach] = useState<Reach>(cannot_build ? "plan" : "build");
  const options = cannot_build
    ? { ...REACHES, build: { ...REACHES.build, effect: cannot_build, disabled: true } }
    : REACHES;
  return (
    <Form
      onSubmit={(field) =>
        create.mutate({
          ...REACHES[reach].input,
          request: field("request"),
          project_id: projectIn(field),
        })
      }
    >
      <TextareaField label="What do you need?" name="request" required autoFocus rows={5} />
      <Choices<Reach> label="How far should it go?" options={options} value={reach} onChange={setReach} />
      {warning && <Notice tone="warning">{warning}</Notice>}
      <ErrorNotice error={create.error} />
      <div className="flex flex-wrap items-center gap-2">
        <span className="wrap-anywhere flex-1 basis-56 text-muted text-xs">
          The agents run on {planner?.name}.
        </span>
        <StartButton create={create}>Start the run</StartButton>
      </div>
    </Form>
  );
}

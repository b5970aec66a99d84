import { useQuery } from "@tanstack/react-query";
import { JoinCommands } from "@/components/account/join-commands";
import { useTRPC } from "@/components/api/trpc";
import { NewPlanForm, useWritableProjects } from "@/components/runs/new-plan";
import { CopyableCommand } from "@/components/ui/copy";
import { Column, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";

/** The inbox before any run exists. */
export function FirstPlan() {
  const reviewers = useQuery(useTRPC().system.status.queryOptions()).data?.reviewers;
  const mayCreate = useWritableProjects().length > 0;
  return (
    <div className="flex-1 overflow-y-auto">
      <Column className="mx-auto max-w-2xl md:pt-[9vh]">
        <div>
          <h1 className="font-medium text-xl tracking-tight">Send your first plan</h1>
          <p className="mt-1 text-muted">
            A model of another family reviews it, and the agent revises it. It comes to this inbox only when
            it needs a person.
          </p>
        </div>
        {reviewers?.length === 0 && (
          <Notice tone="warning" title="No reviewer is configured.">
            Every plan will come straight to you. To add a model, set{" "}
            <code className="font-mono text-xs">COUNTERSIGN_REVIEWERS</code> and restart the server.
          </Notice>
        )}
        {!!reviewers?.length && (
          <Notice tone="success" title="Ready.">
            Plans are reviewed by {reviewers.map(({ name }) => name).join(", ")}.
          </Notice>
        )}
        <Section title="From a terminal">
          <CopyableCommand text="npx countersign review plan.md" />
          <p className="text-muted text-xs">
            It waits for the verdict and prints the findings. Run it again after editing the file for the next
            round.
          </p>
        </Section>
        {mayCreate && (
          <Section title="From your coding agent, in your name">
            <JoinCommands />
          </Section>
        )}
        {mayCreate && (
          <Section title="Or paste one">
            <NewPlanForm />
          </Section>
        )}
      </Column>
    </div>
  );
}

import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck } from "lucide-react";
import prettyMs from "pretty-ms";
import { useState } from "react";
import { messageOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Notice } from "@/components/ui/notice";
import { OrderedList } from "./ordered-list";
import type { InProject } from "./project";
import { type Draft, SettingsForm, SwitchSetting } from "./settings-form";

type Outcome = { ok: boolean; detail: string; duration_ms?: number };

export function Reviewers({ project }: InProject) {
  return (
    <SettingsForm project={project} name="reviewers">
      {(draft) =>
        draft.server.reviewers.length === 0 ? (
          <NoReviewers />
        ) : (
          <ReviewerChoice draft={draft} project={project} />
        )
      }
    </SettingsForm>
  );
}

function NoReviewers() {
  return (
    <div className="flex flex-col gap-3">
      <Notice title="This server has no reviewers, so people review every plan.">
        To add models, set COUNTERSIGN_REVIEWERS and restart, or run this on the server's machine:
      </Notice>
      <CopyableCommand text="countersign setup" />
    </div>
  );
}

function ReviewerChoice({ draft, project }: { draft: Draft } & InProject) {
  const { settings, server, readOnly, set } = draft;
  const [outcomes, setOutcomes] = useState<Record<string, Outcome | undefined>>({});
  const all = server.reviewers.map(({ name }) => name);
  const chosen = (settings.reviewers ?? all).filter((name) => all.includes(name));
  const options = server.reviewers.map(({ name, family }) => ({
    id: name,
    name,
    note: (
      <>
        {family ? `Family: ${family}` : "Family unknown"}
        <TestOutcome outcome={outcomes[name]} />
      </>
    ),
    action: project.role !== "viewer" && (
      <TestButton
        project={project}
        name={name}
        onOutcome={(outcome) => setOutcomes((before) => ({ ...before, [name]: outcome }))}
      />
    ),
  }));
  return (
    <>
      <div className="flex flex-col gap-2">
        <OrderedList
          label="Reviewers"
          options={options}
          chosen={chosen}
          readOnly={readOnly}
          // The server's own order is stored as no choice, so that a reviewer added there is used here too.
          onChange={(names) => set("reviewers", names.join() === all.join() ? null : names)}
        />
        {chosen.length === 0 && <Notice tone="warning">With none in use, people review every plan.</Notice>}
        <p className="text-muted text-xs">
          The operator names these in COUNTERSIGN_REVIEWERS. A test sends a few words, and no plan.
        </p>
      </div>
      <SwitchSetting
        draft={draft}
        name="allow_same_family"
        label="Let the author's own family review when no other can"
        hint="Models of one family tend to miss the same things."
      />
    </>
  );
}

function TestButton({
  project,
  name,
  onOutcome,
}: InProject & {
  name: string;
  onOutcome: (outcome: Outcome | undefined) => void;
}) {
  const test = useMutation(
    useTRPC().system.testReviewers.mutationOptions({
      onMutate: () => onOutcome(undefined),
      onSuccess: ({ results }) => onOutcome(results[0]),
      onError: (error) => onOutcome({ ok: false, detail: messageOf(error) }),
    }),
  );
  return (
    <Button
      aria-label={`Test ${name}`}
      busy={test.isPending}
      onClick={() => test.mutate({ reviewer: name, project_id: project.id })}
    >
      Test
    </Button>
  );
}

function TestOutcome({ outcome }: { outcome: Outcome | undefined }) {
  return (
    <div role="status" className="flex items-baseline gap-1.5 not-empty:mt-1">
      {outcome && (
        <>
          <Badge
            tone={outcome.ok ? "success" : "danger"}
            icon={outcome.ok ? CircleCheck : CircleAlert}
            className="self-start"
          >
            {outcome.ok ? `Works, ${prettyMs(outcome.duration_ms ?? 0)}` : "Failed"}
          </Badge>
          <span className="pt-0.5">{outcome.detail}</span>
        </>
      )}
    </div>
  );
}

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Check as CheckIcon, EyeOff, Undo2 } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { SourceView } from "@/components/diff/views";
import { useBackground } from "@/components/document/background";
import { DocumentView } from "@/components/document/document-view";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { useCommands } from "@/components/shell/commands";
import { BriefView } from "@/components/trace/brief";
import { Button } from "@/components/ui/button";
import { Fold } from "@/components/ui/fold";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { CheckView } from "@/server/features/insights/wire/shapes";
import type { Verdict } from "@/server/protocol/review/reply";
import { Result } from "./result";

export function Check({ id, onAnswered }: { id: string; onAnswered: () => unknown }) {
  const trpc = useTRPC();
  const client = useQueryClient();
  const query = useQuery(trpc.insights.check.queryOptions({ id }));
  const answer = useMutation(
    trpc.insights.answerCheck.mutationOptions({
      onSuccess(check) {
        client.setQueryData(trpc.insights.check.queryKey({ id }), check);
        return onAnswered();
      },
      // Someone else may have answered first.
      onError: () => query.refetch(),
    }),
  );
  const mayAnswer = query.data?.result === null && !answer.isPending;
  const say = (verdict: Verdict) => () => answer.mutate({ id, answer: verdict });
  useCommands("Spot check", [
    mayAnswer && { label: "I would approve", keys: "a", run: say("approve") },
    mayAnswer && { label: "I would request changes", keys: "r", run: say("request_changes") },
  ]);

  return (
    <Loaded query={query}>
      {(check) => (
        <>
          <section
            aria-label="The plan to check"
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
            tabIndex={0}
            className="@container relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
          >
            <PlanUnderCheck check={check} />
          </section>
          <section
            aria-label="Your answer"
            aria-live="polite"
            className="flex max-h-[55%] shrink-0 flex-col gap-2 overflow-y-auto border-t bg-panel px-4 py-3 md:px-6"
          >
            <ErrorNotice error={answer.error} />
            {check.result ? (
              <Result result={check.result} onStale={query.refetch} />
            ) : (
              <div className="flex flex-wrap items-center gap-2">
                <p className="flex flex-1 basis-72 gap-2 text-muted">
                  <EyeOff aria-hidden className="mt-0.75 size-3.5 shrink-0" />
                  Would you let this plan go ahead? The model's verdict shows once you answer. Nothing waits
                  for you.
                </p>
                <Button
                  icon={Undo2}
                  keys="r"
                  className="max-md:flex-1"
                  disabled={!mayAnswer}
                  onClick={say("request_changes")}
                >
                  I would request changes
                </Button>
                <Button
                  icon={CheckIcon}
                  keys="a"
                  className="max-md:flex-1"
                  disabled={!mayAnswer}
                  onClick={say("approve")}
                >
                  I would approve
                </Button>
              </div>
            )}
          </section>
        </>
      )}
    </Loaded>
  );
}

function PlanUnderCheck({ check: { id, plan, anchor, conventions, attachments } }: { check: CheckView }) {
  const prepared = useBackground(["check", id], (tasks) => tasks.prepare(plan));

  return (
    <Loaded query={prepared}>
      {(document) => (
        <DocumentView document={document} pins={[]}>
          <div className="mt-4 flex flex-col gap-2 empty:hidden">
            {anchor && (
              <Fold summary="Goal" open>
                <BriefView id={id} brief={anchor} />
              </Fold>
            )}
            {conventions.trim() && (
              <Fold summary="The project's conventions">
                <Prose text={conventions} />
              </Fold>
            )}
            {attachments.map(({ name, content }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two attachments may share a name.
              <Fold key={index} summary={`Attachment: ${reveal(name)}`}>
                <SourceView id={`check:${id}:${index}`} content={content} />
              </Fold>
            ))}
          </div>
        </DocumentView>
      )}
    </Loaded>
  );
}

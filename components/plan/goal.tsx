import { ChevronRight } from "lucide-react";
import { Prose } from "@/components/document/prose";
import { HandOver, NextStep } from "@/components/pipeline/next-step";
import { headline } from "@/server/protocol/text";
import { useBench } from "./context";

export { AnchorForm } from "@/components/pipeline/anchor-form";

/** The goal, and below it the way on from there. `open` is for a run that has no plan yet. */
export function Goal({ open }: { open?: boolean }) {
  const { run } = useBench();
  return (
    <>
      <GoalWords open={open} />
      {open ? <NextStep /> : <HandOver run={run} />}
    </>
  );
}

/** What the work is for: the request and the anchor, in their original words. */
function GoalWords({ open }: { open?: boolean }) {
  const { anchor, request, questions } = useBench().run;
  if (!anchor && !request) return null;
  const parts = {
    Request: request ? [request] : [],
    Answers: questions.flatMap(({ questions: asked, answers }) =>
      asked.flatMap(({ text }, index) => (answers?.[index] ? `${text} — ${answers[index]}` : [])),
    ),
    Objective: anchor ? [anchor.objective] : [],
    "Done when": anchor?.completion_criteria ?? [],
    Constraints: anchor?.constraints ?? [],
  };
  return (
    <details open={open} className="group rounded-lg border bg-panel">
      <summary className="flex h-11 list-none items-center gap-2 rounded-lg px-3 md:h-9">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted group-open:rotate-90" />
        <strong>Goal</strong>
        <span className="truncate text-muted group-open:hidden">
          {headline(anchor?.objective ?? request ?? "")}
        </span>
      </summary>
      <dl className="grid gap-x-4 gap-y-1 border-t p-3 md:grid-cols-[6rem_minmax(0,1fr)]">
        {Object.entries(parts).map(
          ([label, texts]) =>
            texts.length > 0 && (
              <div key={label} className="contents">
                <dt className="text-muted">{label}</dt>
                {[...new Set(texts)].map((text) => (
                  <dd key={text} className="md:col-start-2">
                    <Prose text={text} />
                  </dd>
                ))}
              </div>
            ),
        )}
      </dl>
    </details>
  );
}

import { Prose } from "@/components/document/prose";
import { HandOver, NextStep } from "@/components/pipeline/next-step";
import { Fold } from "@/components/ui/fold";
import { Labelled } from "@/components/ui/layout";
import { headline } from "@/server/protocol/text";
import { useWorkbench } from "./context";

/** The goal, and below it the way on from there. `open` is for a run that has no plan yet. */
export function Goal({ open }: { open?: boolean }) {
  const { run } = useWorkbench();
  return (
    <>
      <GoalWords open={open} />
      {open ? <NextStep /> : <HandOver run={run} />}
    </>
  );
}

/** What the work is for: the request and the anchor, in their original words. */
function GoalWords({ open }: { open?: boolean }) {
  const { anchor, request, questions } = useWorkbench().run;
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
  const entries = Object.entries(parts).map(([label, texts]) => [
    label,
    texts.length > 0 && (
      <div key={label} className="flex flex-col gap-1">
        {[...new Set(texts)].map((text) => (
          <Prose key={text} text={text} />
        ))}
      </div>
    ),
  ]);
  return (
    <Fold summary="Goal" preview={headline(anchor?.objective ?? request ?? "")} open={open}>
      <Labelled entries={Object.fromEntries(entries)} />
    </Fold>
  );
}

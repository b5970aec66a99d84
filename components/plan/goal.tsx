import { Prose } from "@/components/document/prose";
import { HandOver, NextStep } from "@/components/pipeline/next-step";
import { Fold } from "@/components/ui/fold";
import { Labelled } from "@/components/ui/layout";
import { Directions } from "@/components/work/users-words";
import { headline, plural } from "@/server/protocol/text";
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

/** What the work is for: the request, the anchor and later directions, in their original words. */
function GoalWords({ open }: { open?: boolean }) {
  const { anchor, request, questions, directions } = useWorkbench().run;
  if (!anchor && !request && directions.length === 0) return null;
  const parts = {
    Request: request ? [request] : [],
    Answers: questions.flatMap(({ questions: asked, answers }) =>
      asked.flatMap(({ text }, index) => (answers?.[index] ? `${text} — ${answers[index]}` : [])),
    ),
    Objective: anchor && anchor.objective !== request ? [anchor.objective] : [],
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
  const later = directions.length > 0;
  return (
    <Fold
      summary={later ? `Goal, and ${plural(directions.length, "later direction")}` : "Goal"}
      preview={headline(anchor?.objective ?? request ?? "")}
      open={open}
    >
      <Labelled
        entries={{
          ...Object.fromEntries(entries),
          Directions: later && <Directions directions={directions} />,
        }}
      />
    </Fold>
  );
}

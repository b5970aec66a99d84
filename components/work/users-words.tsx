import { Prose } from "@/components/document/prose";
import { ExpandableList } from "@/components/trace/parts";
import { Labelled, Section } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { RunView } from "@/server/features/runs/wire";

export function UsersWords({ run: { request, anchor, directions } }: { run: RunView }) {
  const objective = anchor?.objective !== request && anchor?.objective;
  const source = (
    <span className="text-muted text-xs">{request ? "The user's words" : "The run's objective"}</span>
  );
  return (
    <Section title="What was asked" action={source}>
      <div className="flex flex-1 flex-col gap-2 rounded-lg border px-3 py-2">
        <Prose text={request || objective || "Nothing was recorded."} />
        {request && objective && <Labelled entries={{ Objective: <Prose text={objective} /> }} />}
        {directions.length > 0 && (
          <div className="border-t pt-2">
            <Directions directions={directions} />
          </div>
        )}
      </div>
    </Section>
  );
}

/** Numbered as the validator cites them. */
export function Directions({ directions }: Pick<RunView, "directions">) {
  return (
    <>
      <ol className="flex flex-col gap-1">
        <ExpandableList of={directions}>
          {({ text, created_at }, index) => (
            <li key={index} className="flex items-baseline gap-2">
              <span className="text-muted tabular-nums">{index + 1}.</span>
              <Prose text={text} />
              <Time at={created_at} className="text-muted text-xs" />
            </li>
          )}
        </ExpandableList>
      </ol>
      <p className="mt-1 text-muted text-xs">What the user said later outranks the plan and the checklist.</p>
    </>
  );
}

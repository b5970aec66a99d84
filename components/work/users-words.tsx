import { Prose } from "@/components/document/prose";
import { ExpandableList } from "@/components/trace/parts";
import { Labelled, Section } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { RunView } from "@/server/features/runs/wire";

export function UsersWords({ run: { request, anchor, directions } }: { run: RunView }) {
  const objective = anchor?.objective !== request && anchor?.objective;
  return (
    <Section title="What was asked">
      <Labelled
        entries={{
          "The user's words": request && <Prose text={request} />,
          Objective: objective && <Prose text={objective} />,
          Directions: directions.length > 0 && <Directions directions={directions} />,
        }}
      />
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

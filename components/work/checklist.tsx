import type { ReactNode } from "react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { ExpandableList } from "@/components/trace/parts";
import { Status } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import type { WorkView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import { placeText } from "@/server/protocol/work/place";
import type { Item } from "./items";
import { ITEM_STATES } from "./looks";
import { BOX } from "./parts";
import { PlaceLink } from "./place-link";

const COLUMNS = "grid @3xl:grid-cols-[8rem_1fr_1fr] items-start gap-x-4 gap-y-1 px-3 py-2";

type Props = {
  items: Item[];
  /** How the run's own list came about. A sub-agent's has no such history. */
  written?: WorkView["checklist"];
  /** Its answers lead to the lines of an `AttemptScope`. */
  linked?: boolean;
  actionFor?: (item: Item) => ReactNode;
};

/** What is not met comes first. */
export function Checklist({ items, written, linked, actionFor }: Props) {
  const judged = items.some(({ answer, waiver }) => answer || waiver);
  const failing = ({ answer }: Item) => Number(answer?.met === false);
  return (
    <Section title="Checklist" count={items.length}>
      {written?.status === "writing" && (
        <Notice tone="accent">A model is writing the checklist, which adds to these items.</Notice>
      )}
      {written?.fault && (
        <Notice tone="warning" title="Only the standing items apply.">
          {reveal(written.fault)}
        </Notice>
      )}
      <ul className={BOX}>
        {judged && (
          <li
            aria-hidden
            className={cn(COLUMNS, "@max-3xl:hidden bg-panel py-1.5 font-medium text-muted text-xs")}
          >
            <span className="col-start-2">Item</span>
            <span>What the validator found</span>
          </li>
        )}
        <ExpandableList of={items.toSorted((left, right) => failing(right) - failing(left))} first={50}>
          {(item, index) => (
            <li key={index} className={cn(COLUMNS, item.state === "unmet" && "bg-danger-soft")}>
              <Status {...ITEM_STATES[item.state]} className="font-medium" />
              <div className={cn("min-w-0", !judged && "@3xl:col-span-2")}>
                <Prose text={item.text} />
                {item.quote && (
                  <p className="wrap-anywhere line-clamp-2 text-muted text-xs">From “{reveal(item.quote)}”</p>
                )}
              </div>
              <Finding item={item} linked={linked} action={actionFor?.(item)} />
            </li>
          )}
        </ExpandableList>
      </ul>
      {!!written?.dropped && (
        <p className="text-muted text-xs">
          {plural(written.dropped, "item was", "items were")} dropped, for quoting nothing that was asked or
          for being beyond the limit.
        </p>
      )}
    </Section>
  );
}

type FindingProps = { item: Item; linked?: boolean; action: ReactNode };

function Finding({ item: { answer, waiver, state }, linked, action }: FindingProps) {
  if (!answer && !waiver) return null;
  const places = linked ? (answer?.places ?? []) : [];
  return (
    <div className="flex min-w-0 flex-col gap-0.5">
      {answer && <span className="sr-only">What the validator found:</span>}
      {answer && <Prose text={answer.evidence} className={answer.met ? "text-muted" : undefined} />}
      {(places.length > 0 || action) && (
        <div className="flex flex-wrap items-center gap-x-3">
          {places.map((place) => (
            <PlaceLink key={placeText(place)} place={place} />
          ))}
          {action}
        </div>
      )}
      {waiver && (
        <p className="wrap-anywhere">
          <strong className="text-warning">
            {reveal(waiver.by.name)} waived this
            {state !== "waived" && ` as attempt ${waiver.attempt} broke it`}:
          </strong>{" "}
          {reveal(waiver.reason)}
        </p>
      )}
    </div>
  );
}

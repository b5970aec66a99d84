import { memo, type ReactNode, useMemo, useState } from "react";
import { SourceView } from "@/components/diff/views";
import { jsonNodes } from "@/components/document/json";
import { Prose } from "@/components/document/prose";
import { renderNodes } from "@/components/document/render";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import type { JsonObject } from "@/server/protocol/text";

const LIST_STEP = 20;
const LARGEST_INLINE = 20_000;

/** An agent's list may be very long, so it shows a little at a time. */
export function ExpandableList<Item>({
  of,
  first = LIST_STEP,
  children,
}: {
  of: Item[];
  first?: number;
  children: (item: Item, index: number) => ReactNode;
}) {
  const [count, setCount] = useState(first);
  return (
    <>
      {of.slice(0, count).map(children)}
      {of.length > count && (
        <li className="list-none p-1">
          <Button size="sm" variant="ghost" className="text-accent" onClick={() => setCount(count * 5)}>
            Show more of the {of.length.toLocaleString("en")}
          </Button>
        </li>
      )}
    </>
  );
}

export function Texts({ items, numbered }: { items: string[]; numbered?: boolean }) {
  return (
    <ul className={cn("flex flex-col gap-1 pl-4 marker:text-muted", numbered ? "list-decimal" : "list-disc")}>
      <ExpandableList of={items}>
        {(text, index) => (
          <li key={index}>
            <Prose text={text} />
          </li>
        )}
      </ExpandableList>
    </ul>
  );
}

/** A free-form object as labelled values; a large one as source, off the page's thread. `id` is its cache key. */
export const Fields = memo(function Fields({ id, value }: { id: string; value: JsonObject }) {
  const nodes = useMemo(
    () => JSON.stringify(value).length <= LARGEST_INLINE && renderNodes(jsonNodes(value)),
    [value],
  );
  return nodes ? (
    <div className="doc doc-compact min-w-0 [&_.doc-field]:py-0.5 [&_.doc-key]:leading-5">{nodes}</div>
  ) : (
    <SourceView id={id} content={value} />
  );
});

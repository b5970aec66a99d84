// biome-ignore-all lint/suspicious/noArrayIndexKey: the lines of a fixed text never move.
import { UnfoldVertical } from "lucide-react";
import { Fragment, memo, useMemo, useState } from "react";
import { WhenNear } from "@/components/document/when-near";
import { cn } from "@/components/ui/cn";
import { plural } from "@/server/protocol/text";
import { type Annotations, pickingHandlers } from "./annotations";
import { type LineProps, LineView } from "./line";
import type { Page, Row, Section } from "./sections";

export type Layout = "split" | "unified" | "source";

export const EAGER_ROWS = 2500;
export const EAGER_CHARACTERS = 200_000;
export const ROW_HEIGHT = 20;
const ROW_CHARACTERS = 100;

/** In one column, a stretch of removed lines comes before the lines that replace it. */
function unify(rows: Row[]): Row[] {
  const lines: Row[] = [];
  const waiting: Row[] = [];
  for (const row of rows) {
    const { same, before, after } = row;
    if (same) lines.push(...waiting.splice(0), row);
    if (!same && before) lines.push({ same, before });
    if (!same && after) waiting.push({ same, after });
  }
  return [...lines, ...waiting];
}

function alone({ same, note, before, after }: Row): LineProps {
  if (same) return { line: after, kind: note ? "note" : "same", was: before?.number };
  return before ? { line: before, kind: "removed" } : { line: after, kind: "added" };
}

type PageProps = { page: Page; layout: Layout; annotations?: Annotations };

const PageView = memo(function PageView({ page, layout, annotations }: PageProps) {
  const rows: Row[] = useMemo(() => JSON.parse(page.rows), [page]);
  return (layout === "split" ? rows : unify(rows)).map((row, index) => {
    const { same, note, before, after } = row;
    return (
      <Fragment key={index}>
        {layout === "split" && !note ? (
          <div className="grid grid-cols-2">
            <LineView
              line={before}
              kind={same ? "same" : "removed"}
              side="before"
              annotations={annotations}
            />
            <LineView line={after} kind={same ? "same" : "added"} side="after" annotations={annotations} />
          </div>
        ) : (
          <LineView {...alone(row)} annotations={layout === "split" ? undefined : annotations} />
        )}
        {!!before?.number && annotations?.below({ side: "before", line: before.number })}
        {!!after?.number && annotations?.below({ side: "after", line: after.number })}
      </Fragment>
    );
  });
});

function FoldedLines({ pages, layout }: { pages: Page[]; layout: Layout }) {
  const [open, setOpen] = useState(false);
  if (open)
    return pages.map((page, index) => <LazyPage key={index} page={page} layout={layout} now={index === 0} />);
  const count = pages.reduce((sum, page) => sum + page.count, 0);
  return (
    <button
      type="button"
      onClick={() => setOpen(true)}
      className="flex h-11 w-full select-none items-center gap-3 border-y bg-panel pl-6 font-sans text-muted -outline-offset-2 first:border-t-0 last:border-b-0 hover:text-ink md:h-7"
    >
      <UnfoldVertical aria-hidden className="size-3.5" /> Show {plural(count, "unchanged line")}
    </button>
  );
}

function LazyPage({ now, leaves, ...props }: PageProps & { now: boolean; leaves?: boolean }) {
  const { count, characters } = props.page;
  return (
    <WhenNear now={now} leaves={leaves} height={ROW_HEIGHT * Math.max(count, characters / ROW_CHARACTERS)}>
      {() => <PageView {...props} />}
    </WhenNear>
  );
}

type LinesProps = Omit<PageProps, "page"> & {
  sections: Section[];
  /** It is one of many, so only what is near the reader is kept on the page. */
  sparing?: boolean;
  className?: string;
};

/** Numbered lines: a text, or a comparison of two. */
export const Lines = memo(function Lines({ sections, sparing, className, ...props }: LinesProps) {
  const { layout, annotations } = props;
  const wanted = annotations?.wanted;
  let [rows, characters] = [0, 0];
  return (
    <div
      {...(annotations && pickingHandlers(annotations))}
      // A selection keeps to the column in which it began.
      onPointerDown={({ currentTarget, target }) => {
        currentTarget.dataset.from =
          (target as Element).closest<HTMLElement>("[data-side]")?.dataset.side ?? "";
      }}
      className={cn(
        "overflow-clip rounded-md border font-mono text-xs leading-5 [tab-size:4] data-[from=after]:**:data-[side=before]:select-none data-[from=before]:**:data-[side=after]:select-none",
        className,
      )}
    >
      {sections.map(({ folded, pages }, section) => {
        if (folded) return <FoldedLines key={section} pages={pages} layout={layout} />;
        const holder = wanted && pages.find(({ last }) => last[wanted.side] >= wanted.line);
        return pages.map((page, index) => {
          const early = sparing ? rows === 0 : rows < EAGER_ROWS && characters < EAGER_CHARACTERS;
          rows += page.count;
          characters += page.characters;
          const now = early || page === holder;
          return <LazyPage key={`${section}.${index}`} page={page} now={now} leaves={sparing} {...props} />;
        });
      })}
    </div>
  );
});

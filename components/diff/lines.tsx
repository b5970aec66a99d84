// biome-ignore-all lint/suspicious/noArrayIndexKey: the lines of a fixed text never move.
import { UnfoldVertical } from "lucide-react";
import { memo, useState } from "react";
import { WhenNear } from "@/components/document/when-near";
import { cn } from "@/components/ui/cn";
import { plural } from "@/server/protocol/text";
import type { Line, Page, Row, Section } from "./sections";

export type Layout = "split" | "unified" | "source";

const EAGER_ROWS = 2500;
const EAGER_CHARACTERS = 200_000;
export const ROW_HEIGHT = 20;
const ROW_CHARACTERS = 100;

const LOOKS = {
  same: { row: "", sign: "", Word: "span", word: "" },
  note: { row: "bg-panel text-muted", sign: "", Word: "span", word: "" },
  removed: { row: "bg-danger-soft", sign: "−", Word: "del", word: "bg-danger-mark" },
  added: { row: "bg-success-soft", sign: "+", Word: "ins", word: "bg-success-mark" },
} as const;

type LineProps = { line?: Line; kind: keyof typeof LOOKS; side?: "before" | "after" };

function LineView({ line, kind, side }: LineProps) {
  const { row, sign, Word, word } = LOOKS[kind];
  if (!line) return <div className={cn("bg-panel", side === "after" && "border-l")} />;
  return (
    <div data-side={side} className={cn("flex min-h-5 min-w-0", row, side === "after" && "border-l")}>
      <span className="min-w-10 shrink-0 select-none pl-1 text-right text-muted">{line.number}</span>
      <span className="w-6 shrink-0 select-none text-center text-muted">{sign}</span>
      <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-3">
        {line.parts.map((part, index) =>
          index % 2 === 0 ? (
            part
          ) : (
            <Word key={index} className={cn("rounded-xs no-underline", word)}>
              {part}
            </Word>
          ),
        )}
      </span>
    </div>
  );
}

/** In one column, a stretch of removed lines comes before the lines that replace it. */
function unify(rows: Row[]): LineProps[] {
  const lines: LineProps[] = [];
  const waiting: LineProps[] = [];
  for (const { same, note, before, after } of rows) {
    if (same) lines.push(...waiting.splice(0), { line: after, kind: note ? "note" : "same" });
    if (!same && before) lines.push({ line: before, kind: "removed" });
    if (!same && after) waiting.push({ line: after, kind: "added" });
  }
  return [...lines, ...waiting];
}

const PageView = memo(function PageView({ page, layout }: { page: Page; layout: Layout }) {
  const rows: Row[] = JSON.parse(page.rows);
  if (layout !== "split") return unify(rows).map((line, index) => <LineView key={index} {...line} />);
  return rows.map(({ same, before, after }, index) => (
    <div key={index} className="grid grid-cols-2">
      <LineView line={before} kind={same ? "same" : "removed"} side="before" />
      <LineView line={after} kind={same ? "same" : "added"} side="after" />
    </div>
  ));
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

function LazyPage({ page, layout, now }: { page: Page; layout: Layout; now: boolean }) {
  return (
    <WhenNear now={now} height={ROW_HEIGHT * Math.max(page.count, page.characters / ROW_CHARACTERS)}>
      {() => <PageView page={page} layout={layout} />}
    </WhenNear>
  );
}

type LinesProps = { sections: Section[]; layout: Layout; className?: string };

/** Numbered lines: a text, or a comparison of two. */
export const Lines = memo(function Lines({ sections, layout, className }: LinesProps) {
  let [rows, characters] = [0, 0];
  return (
    <div
      // A selection keeps to the column in which it began.
      onPointerDown={({ currentTarget, target }) => {
        currentTarget.dataset.from =
          (target as Element).closest<HTMLElement>("[data-side]")?.dataset.side ?? "";
      }}
      className={cn(
        "overflow-hidden rounded-md border font-mono text-xs leading-5 [tab-size:4] data-[from=after]:**:data-[side=before]:select-none data-[from=before]:**:data-[side=after]:select-none",
        className,
      )}
    >
      {sections.map(({ folded, pages }, section) => {
        if (folded) return <FoldedLines key={section} pages={pages} layout={layout} />;
        return pages.map((page, index) => {
          const now = rows < EAGER_ROWS && characters < EAGER_CHARACTERS;
          rows += page.count;
          characters += page.characters;
          return <LazyPage key={`${section}.${index}`} page={page} layout={layout} now={now} />;
        });
      })}
    </div>
  );
});

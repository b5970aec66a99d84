import { memo, type ReactNode, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Select } from "@/components/ui/input";
import type { Chunk, Heading, Prepared } from "./prepare";
import { type Pin, renderNodes } from "./render";
import { WhenNear } from "./when-near";

/** About 200 KB is on the page from the start, so the browser's own search covers any ordinary plan. */
const EAGER_CHUNKS = 20;
const PIXELS_PER_WEIGHT = 0.35;
const NO_PINS: Pin[] = [];

const ChunkView = memo(function ChunkView({ chunk, pins }: { chunk: Chunk; pins: Pin[] }) {
  const nodes = useMemo(() => JSON.parse(chunk.nodes), [chunk]);
  return renderNodes(nodes, chunk.start, pins);
});

type Props = { document: Prepared; pins: Pin[]; children?: ReactNode };

/** A prepared plan with its pins and outline. `children` go above the text. */
export function DocumentView({ document: { chunks, outline }, pins, children }: Props) {
  const article = useRef<HTMLElement>(null);
  const [visited, setVisited] = useState<number>();
  const pinsOf = useMemo(
    () =>
      chunks.map((chunk) => {
        const over = pins.filter((pin) => pin.start < chunk.end && pin.end > chunk.start);
        return over.length > 0 ? over : NO_PINS;
      }),
    [chunks, pins],
  );
  const jump = (heading?: Heading) => {
    if (!heading) return;
    flushSync(() => setVisited(heading.chunk));
    article.current?.querySelector(`.doc-heading[data-offset="${heading.offset}"]`)?.scrollIntoView();
  };
  const long = outline.length >= 4;

  return (
    <div className="flex items-start justify-between gap-8 px-4 pb-16 md:px-6">
      <div className="min-w-0 max-w-[52rem] flex-1">
        {children}
        {long && (
          <Select
            aria-label="Jump to a section"
            className="mt-3 @4xl:hidden w-full"
            value=""
            onChange={(event) => jump(outline[Number(event.target.value)])}
            options={outline.map((heading, index) => [
              index,
              "\u2003".repeat(Math.max(heading.level - 2, 0)) + heading.title,
            ])}
          >
            <option value="">Jump to a section</option>
          </Select>
        )}
        <article ref={article} aria-label="Plan text" data-quotable className="doc doc-reading">
          {chunks.map((chunk, index) => (
            <WhenNear
              // biome-ignore lint/suspicious/noArrayIndexKey: chunks never move.
              key={index}
              now={index < EAGER_CHUNKS || index === visited || pinsOf[index] !== NO_PINS}
              height={chunk.weight * PIXELS_PER_WEIGHT}
            >
              {() => <ChunkView chunk={chunk} pins={pinsOf[index] ?? NO_PINS} />}
            </WhenNear>
          ))}
        </article>
      </div>
      {long && <Outline outline={outline} pins={pins} onJump={jump} />}
    </div>
  );
}

function Outline({
  outline,
  pins,
  onJump,
}: {
  outline: Heading[];
  pins: Pin[];
  onJump: (to: Heading) => void;
}) {
  return (
    <nav
      aria-label="Outline"
      className="sticky top-0 @4xl:block hidden max-h-[calc(100dvh-19rem)] w-56 shrink-0 overflow-y-auto p-1 pt-4 text-xs"
    >
      <p className="mb-1 px-2 font-medium">Outline</p>
      {outline.map((heading, index) => {
        const end = outline[index + 1]?.offset ?? Number.POSITIVE_INFINITY;
        const notes = pins.filter((pin) => pin.start >= heading.offset && pin.start < end).length;
        return (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: an outline never changes.
            key={index}
            type="button"
            title={heading.title}
            onClick={() => onJump(heading)}
            className={`flex h-6 w-full items-center gap-2 rounded pr-1 text-left text-muted hover:bg-hover hover:text-ink ${heading.level > 2 ? "pl-5" : "pl-2"}`}
          >
            <span className="flex-1 truncate">{heading.title}</span>
            {notes > 0 && (
              <span className="rounded-full bg-warning-mark px-1.5 text-ink tabular-nums">
                {notes}
                <span className="sr-only"> pinned</span>
              </span>
            )}
          </button>
        );
      })}
    </nav>
  );
}

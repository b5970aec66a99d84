// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a fixed line never move.
import type { ReactNode } from "react";
import { type Annotations, spotName } from "./annotations";
import type { Colours, Line, Side } from "./sections";

const LOOKS = {
  same: { row: "", sign: "", Word: "span", word: "" },
  note: { row: "bg-panel text-muted", sign: "", Word: "span", word: "" },
  removed: { row: "bg-danger-soft", sign: "−", Word: "del", word: "bg-danger-mark" },
  added: { row: "bg-success-soft", sign: "+", Word: "ins", word: "bg-success-mark" },
} as const;

export type LineProps = {
  line?: Line;
  kind: keyof typeof LOOKS;
  /** Its column, side by side. */
  side?: Side;
  /** In one column, the number that an unchanged line had before. */
  was?: number | null;
  annotations?: Annotations;
};

/** A part of a line that begins at `start`, cut where its colour changes. */
function paint(part: string, start: number, colours: Colours | undefined): ReactNode {
  let from = 0;
  const pieces = colours?.map(([end, name], index) => {
    const text = part.slice(Math.max(from - start, 0), Math.max(end - start, 0));
    from = end;
    if (!text || !name) return text;
    return (
      <span key={index} className={name}>
        {text}
      </span>
    );
  });
  return pieces ?? part;
}

export function LineView({ line, kind, side, was, annotations }: LineProps) {
  const { row, sign, Word, word } = LOOKS[kind];
  const border = side === "after" ? "border-l" : "";
  if (!line) return <div className={`bg-panel ${border}`} />;

  const spot = { side: side ?? (kind === "removed" ? "before" : "after"), line: line.number ?? 0 } as const;
  const named = annotations?.holds(spot);
  const marked = annotations?.isMarked(spot) || (was && annotations?.isMarked({ side: "before", line: was }));
  const twoNumbers = annotations && !side;
  const numbers = (
    <>
      {twoNumbers && (
        <span className="min-w-10 pl-1 text-right max-md:hidden">
          {kind === "removed" ? line.number : was}
        </span>
      )}
      <span
        className={`min-w-8 pl-1 text-right md:min-w-10 ${twoNumbers && kind === "removed" ? "md:invisible" : ""}`}
      >
        {line.number}
      </span>
      <span className="w-5 text-center md:w-6">{sign}</span>
    </>
  );
  let start = 0;
  return (
    <div
      data-side={side}
      data-spot={named ? spotName(spot) : undefined}
      className={`diff-line ${marked ? "diff-marked" : row} ${border}`}
    >
      {named && annotations?.onPick ? (
        <button
          type="button"
          tabIndex={spotName(spot) === annotations.tabStop ? 0 : -1}
          aria-label={`Comment on ${kind === "same" ? "" : `${kind} `}line ${spot.line}`}
          className="diff-gutter"
        >
          {numbers}
        </button>
      ) : (
        <span className="diff-gutter">{numbers}</span>
      )}
      <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-3">
        {line.parts.map((part, index) => {
          const painted = paint(part, start, line.colours);
          start += part.length;
          if (index % 2 === 0) return painted;
          return (
            // Colours would not keep their contrast on the mark.
            <Word key={index} className={`rounded-xs no-underline *:text-inherit ${word}`}>
              {painted}
            </Word>
          );
        })}
      </span>
    </div>
  );
}

import { memo, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { parseMarkdown } from "./markdown";
import { renderNodes } from "./render";
import { cutText } from "./tree";

const OPENING = 900;
const STEP = 30_000;

/** The Markdown of a finding or a note, as safe as a plan's. A long one shows its opening first. */
export const Prose = memo(function Prose({ text, className }: { text: string; className?: string }) {
  const [length, setLength] = useState(OPENING);
  const shown =
    text.length < length * 1.5 ? text : `${cutText(text.slice(0, length + 1), length)[0]?.trimEnd()} …`;
  const content = useMemo(() => renderNodes(parseMarkdown(shown)), [shown]);
  return (
    <div className={cn("min-w-0", className)}>
      <div className="doc doc-compact">{content}</div>
      {shown !== text && (
        <Button
          size="sm"
          variant="ghost"
          className="mt-1 -ml-2 text-accent"
          onClick={() => setLength(length + STEP)}
        >
          Read on
        </Button>
      )}
    </div>
  );
});

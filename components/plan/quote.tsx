import { reveal, revealCode } from "@/components/document/reveal";
import { cn } from "@/components/ui/cn";

export function Quote({ text, code }: { text: string; code?: boolean }) {
  return (
    <blockquote
      className={cn(
        "wrap-anywhere line-clamp-4 border-line-strong border-l-2 pl-2.5 text-muted",
        code ? "whitespace-pre-wrap font-mono text-xs leading-5" : "whitespace-pre-line",
      )}
    >
      {code ? text.split(/\r?\n/).map(revealCode).join("\n") : reveal(text)}
    </blockquote>
  );
}

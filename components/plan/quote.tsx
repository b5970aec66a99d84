import { reveal } from "@/components/document/reveal";

export function Quote({ text }: { text: string }) {
  return (
    <blockquote className="wrap-anywhere line-clamp-4 whitespace-pre-line border-line-strong border-l-2 pl-2.5 text-muted">
      {reveal(text)}
    </blockquote>
  );
}

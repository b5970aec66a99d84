import { Eye, MessageSquareQuote } from "lucide-react";
import type { ReactNode } from "react";
import { revealName } from "@/components/document/reveal";
import { ExpandableList } from "@/components/trace/parts";
import { Badge } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";

export const BOX = "divide-y overflow-hidden rounded-lg border";

export function Observed({ children = "Observed" }: { children?: ReactNode }) {
  return (
    <Badge tone="accent" icon={Eye} title="Collected from the checkout. No model wrote it.">
      {children}
    </Badge>
  );
}

export function Claimed({ children = "Claimed" }: { children?: ReactNode }) {
  return (
    <Badge icon={MessageSquareQuote} title="The agent's own account, which proves nothing.">
      {children}
    </Badge>
  );
}

/** A path, a branch or a command: never cut short, and unable to reorder the words around it. */
export function Name({ text, className }: { text: string; className?: string }) {
  return (
    <code dir="ltr" className={cn("wrap-anywhere min-w-0 whitespace-pre-wrap font-mono text-xs", className)}>
      {revealName(text)}
    </code>
  );
}

export function List<Item>({ of, children }: { of: Item[]; children: (item: Item) => ReactNode }) {
  return (
    <ul className="flex flex-col gap-1">
      <ExpandableList of={of}>{(item, index) => <li key={index}>{children(item)}</li>}</ExpandableList>
    </ul>
  );
}

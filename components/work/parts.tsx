import { Eye, MessageSquareQuote } from "lucide-react";
import type { ReactNode } from "react";
import { revealName } from "@/components/document/reveal";
import { ExpandableList } from "@/components/trace/parts";
import { Badge } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Column } from "@/components/ui/layout";

export const BOX = "divide-y overflow-hidden rounded-lg border";

/** The page of a change. It scrolls under the tabs, whose height `--tabs` is. */
export function WorkColumn({ children }: { children: ReactNode }) {
  return (
    <div data-work className="scroll-mt-(--tabs) [--tabs:2.75rem] md:[--tabs:2.25rem]">
      <Column className="max-w-[100rem] gap-5 *:scroll-mt-[calc(var(--tabs)+0.5rem)] md:py-4">
        {children}
      </Column>
    </div>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="whitespace-nowrap text-xs tabular-nums">
      <span className="text-success">+{added.toLocaleString("en")}</span>{" "}
      <span className="text-danger">−{removed.toLocaleString("en")}</span>
    </span>
  );
}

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

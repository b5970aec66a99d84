import type { ReactNode } from "react";
import { useMediaQuery } from "usehooks-ts";
import { cn } from "./cn";
import { Count } from "./tabs";

/** Matches Tailwind's `max-md`. */
export function useIsPhone(): boolean {
  return useMediaQuery("(width < 48rem)");
}

/** A column of readable width with the page's margins. */
export function Column({ className, children }: { className?: string; children: ReactNode }) {
  return <div className={cn("flex max-w-4xl flex-col gap-6 p-4 md:px-6 md:py-5", className)}>{children}</div>;
}

type SectionProps = { title: string; count?: number; action?: ReactNode; children: ReactNode };

export function Section({ title, count, action, children }: SectionProps) {
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2">
      <div className="flex min-h-6 items-center gap-2">
        <h2 className="font-medium">{title}</h2>
        <Count value={count} />
        <span className="ml-auto">{action}</span>
      </div>
      {children}
    </section>
  );
}

/** Short facts in a line, parted by dots. Each child is an element. */
export function Facts({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <div
      className={cn(
        "wrap-anywhere flex flex-wrap items-center gap-x-1.5 gap-y-1 text-muted text-xs *:not-last:after:ml-1.5 *:not-last:after:content-['·']",
        className,
      )}
    >
      {children}
    </div>
  );
}

/** Labels beside their content. Empty entries are left out. */
export function Labelled({ entries }: { entries: Record<string, ReactNode> }) {
  return (
    <dl className="grid @lg:grid-cols-[7.5rem_minmax(0,1fr)] gap-x-4 @lg:gap-y-3 gap-y-1">
      {Object.entries(entries).map(
        ([label, content]) =>
          content && (
            <div key={label} className="contents">
              <dt className="text-muted">{label}</dt>
              <dd className="@max-lg:mb-2 min-w-0">{content}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

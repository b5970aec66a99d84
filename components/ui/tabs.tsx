import { Tabs as Radix, ToggleGroup } from "radix-ui";
import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { cn } from "./cn";
import { Loading } from "./states";

export type Tab = {
  id: string;
  label: string;
  count?: number;
  content: ReactNode;
  /** It needs all the height, so it scrolls together with what is above the tabs, as every tab does on a phone. */
  flows?: boolean;
};

/** For the element that holds a heading and its tabs, while a tab that `flows` is chosen. */
export const FLOWING = "md:overflow-y-auto md:[container-type:size]";

type TabsProps = { label: string; tabs: Tab[]; value: string; onChange: (id: string) => void };

/** Fills a flex column. Only the chosen tab is mounted. */
export function Tabs({ label, tabs, value, onChange }: TabsProps) {
  // On a phone, the tab that a page opens on may lie beyond the edge.
  const chosen = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    chosen.current?.parentElement?.scrollTo({ left: chosen.current.offsetLeft - innerWidth / 2 });
  }, []);
  const flows = tabs.find(({ id }) => id === value)?.flows;
  return (
    <Radix.Root
      value={value}
      onValueChange={onChange}
      className={cn("flex flex-1 flex-col", !flows && "md:min-h-0")}
    >
      <Radix.List
        aria-label={label}
        className="sticky top-0 z-10 flex shrink-0 overflow-x-auto border-b bg-canvas px-2 [scrollbar-width:none] md:px-4"
      >
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.id}
            ref={tab.id === value ? chosen : undefined}
            value={tab.id}
            className="relative flex h-11 shrink-0 items-center gap-1.5 px-2 font-medium text-muted -outline-offset-2 after:absolute after:inset-x-2 after:bottom-0 after:h-0.5 hover:text-ink aria-selected:text-ink aria-selected:after:bg-accent md:h-9"
          >
            {tab.label}
            <Count value={tab.count} />
          </Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map((tab) => (
        <Radix.Content
          key={tab.id}
          value={tab.id}
          className={cn(
            "@container relative flex-1 -outline-offset-2",
            !flows && "md:min-h-0 md:overflow-y-auto",
          )}
        >
          <Suspense fallback={<Loading />}>{tab.content}</Suspense>
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}

export function Count({ value, className }: { value?: number; className?: string }) {
  if (!value) return null;
  return (
    <span className={cn("rounded-full bg-hover px-1.5 py-px text-muted text-xs tabular-nums", className)}>
      {value.toLocaleString("en")}
    </span>
  );
}

type SegmentedProps<Value extends string> = {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
  className?: string;
};

/** One choice among a few, all in view. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={props.label}
      value={props.value}
      onValueChange={(value) => value && props.onChange(value as Value)}
      className={cn("inline-flex h-11 shrink-0 rounded-md bg-hover p-0.5 md:h-8", props.className)}
    >
      {Object.entries<string>(props.options).map(([value, label]) => (
        <ToggleGroup.Item
          key={value}
          value={value}
          className="rounded-[5px] border border-transparent px-2.5 font-medium text-muted hover:text-ink aria-checked:border-line aria-checked:bg-canvas aria-checked:text-ink"
        >
          {label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

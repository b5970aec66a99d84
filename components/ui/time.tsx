import { Tooltip } from "radix-ui";
import { useState } from "react";
import { useInterval } from "usehooks-ts";
import { cn } from "./cn";

const ABSOLUTE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const UNITS = [
  ["year", 525_600],
  ["month", 43_200],
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const;

function relative(at: Date, now: number): string {
  const minutes = (at.getTime() - now) / 60_000;
  const unit = UNITS.find(([, length]) => Math.abs(minutes) >= length);
  return unit ? RELATIVE.format(Math.trunc(minutes / unit[1]), unit[0]).replace(".", "") : "just now";
}

/** "4 min ago", with the exact time on hover, focus or tap. Inside a link, `plain` adds no tab stop. */
export function Time({ at, plain, className }: { at: string; plain?: boolean; className?: string }) {
  const [now, setNow] = useState(Date.now);
  const [open, setOpen] = useState(false);
  useInterval(() => setNow(Date.now()), 30_000);
  const date = new Date(at);
  const time = (
    <time
      dateTime={at}
      title={plain ? ABSOLUTE.format(date) : undefined}
      className={cn("whitespace-nowrap tabular-nums", className)}
    >
      {relative(date, now)}
    </time>
  );
  if (plain) return time;
  return (
    <Tooltip.Root open={open} onOpenChange={setOpen}>
      <Tooltip.Trigger
        type="button"
        className="cursor-default! rounded-sm"
        onClick={(event) => {
          event.preventDefault();
          setOpen(true);
        }}
      >
        {time}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content
          sideOffset={4}
          className="z-50 rounded-md border bg-raised px-2 py-1 text-xs shadow-float"
        >
          {ABSOLUTE.format(date)}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

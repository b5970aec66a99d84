import type { ReactNode } from "react";
import { cn } from "@/components/ui/cn";
import { intervalText, percent } from "@/server/features/insights/wire/rate";
import type { Rate } from "@/server/features/insights/wire/shapes";
import { CLOSED, useView, type View } from "./view";
import { figureName, whole } from "./words";

export type FigureTarget = Partial<Pick<View, keyof typeof CLOSED>>;

/** Opens the runs behind a figure. It is a real link, so it can be copied or opened in a tab. */
export function FigureLink(props: { opens: FigureTarget; className?: string; children: ReactNode }) {
  const { linkTo, setView } = useView();
  const change = { ...CLOSED, ...props.opens };
  return (
    <a
      href={linkTo(change)}
      className={cn("-outline-offset-2 hover:bg-hover", props.className)}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        void setView(change, { history: "push" });
      }}
    >
      {props.children}
    </a>
  );
}

export const opensRate = ({ figure, sample }: Rate): FigureTarget => ({ figure, sample });

export function rateText({ rate }: Rate): string {
  return rate === null ? "–" : percent(rate);
}

export function sampleText({ count, of, low, high }: Rate): string {
  if (low === null || high === null) return "None yet";
  return `${whole(count)} of ${whole(of)} · ${intervalText({ low, high })}`;
}

const width = (share: number) => `${share * 100}%`;

/** The text beside it says the same, so it is hidden from screen readers. The whisker is the interval. */
export function Bar({
  share,
  low,
  high,
}: {
  share: number | null;
  low?: number | null;
  high?: number | null;
}) {
  return (
    <span aria-hidden className="relative block h-2 rounded-sm bg-line/70">
      <span
        className="absolute inset-y-0 rounded-sm bg-accent-solid/70"
        style={{ width: width(share ?? 0) }}
      />
      {low != null && high != null && (
        <span
          className="absolute inset-y-0 flex items-center border-ink/70 border-x"
          style={{ left: width(low), width: width(high - low) }}
        >
          <span className="h-px flex-1 bg-ink/70" />
        </span>
      )}
    </span>
  );
}

export function Tile(props: {
  label: string;
  value: string;
  note: string;
  opens: FigureTarget;
  children?: ReactNode;
}) {
  return (
    <FigureLink opens={props.opens} className="flex min-w-0 flex-col gap-1 rounded-lg border p-3">
      <span className="text-muted">{props.label}</span>
      <span className="mt-auto font-medium text-xl tabular-nums">{props.value}</span>
      <span className="text-muted text-xs tabular-nums">{props.note}</span>
      {props.children}
    </FigureLink>
  );
}

export function RateTile({ label, rate }: { label: string; rate: Rate }) {
  return (
    <Tile label={label} value={rateText(rate)} note={sampleText(rate)} opens={opensRate(rate)}>
      <span className="mt-1">
        <Bar share={rate.rate} {...rate} />
      </span>
    </Tile>
  );
}

export function Lines({ children }: { children: ReactNode }) {
  return <ul className="@container divide-y overflow-hidden rounded-lg border">{children}</ul>;
}

type LineProps = { label: string; value: string; note: string; opens: FigureTarget; children?: ReactNode };

/** A row of a bar chart: its name, its bar, its value, and what the value rests on. */
export function Line({ label, value, note, opens, children }: LineProps) {
  return (
    <li>
      <FigureLink
        opens={opens}
        className="grid min-h-8 @lg:grid-cols-[11rem_minmax(0,1fr)_4.25rem_10.5rem] grid-cols-[minmax(0,1fr)_10.5rem] items-center gap-x-3 gap-y-0.5 px-3 py-1.5 tabular-nums"
      >
        <span>{label}</span>
        <span className="@max-lg:row-start-2">{children}</span>
        <span className="whitespace-nowrap text-right font-medium">{value}</span>
        <span className="text-right text-muted text-xs">{note}</span>
      </FigureLink>
    </li>
  );
}

export function RateLine({ rate, label = figureName(rate.figure) }: { rate: Rate; label?: string }) {
  return (
    <Line label={label} value={rateText(rate)} note={sampleText(rate)} opens={opensRate(rate)}>
      <Bar share={rate.rate} {...rate} />
    </Line>
  );
}

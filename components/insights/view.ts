import { createSerializer, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useMe } from "@/components/shell/session";
import { FIGURES } from "@/server/features/insights/wire/counts";
import { addDays, dayAt, monthEnd } from "@/server/features/insights/wire/period";

export const PERIODS = {
  "7": "Last 7 days",
  "30": "Last 30 days",
  "90": "Last 90 days",
  "365": "Last 365 days",
  all: "All time",
  custom: "Choose days…",
};
type PeriodName = keyof typeof PERIODS;

const VIEW = {
  project: parseAsString,
  period: parseAsStringLiteral(Object.keys(PERIODS) as PeriodName[]).withDefault("90"),
  from: parseAsString,
  to: parseAsString,
  author: parseAsString,
  reviewer: parseAsString,
  /** The runs that are open: those behind `figure`, which may be narrowed to a month or a pair. */
  figure: parseAsStringLiteral(FIGURES),
  sample: parseAsStringLiteral(FIGURES),
  month: parseAsString,
  of_author: parseAsString,
  of_reviewer: parseAsString,
};
const serialize = createSerializer(VIEW);

export const CLOSED = { figure: null, sample: null, month: null, of_author: null, of_reviewer: null };

/** What the address says, and the same as the API takes it. */
export function useView() {
  const [view, setView] = useQueryStates(VIEW);
  const { projects } = useMe();
  const days = Number(view.period);
  const chosen = view.period === "custom" ? view : { from: null, to: null };
  const selection = {
    project_id: view.project ?? projects[0]?.id,
    from: days ? addDays(dayAt(Date.now()), 1 - days) : chosen.from || undefined,
    to: chosen.to || undefined,
    author: view.author ?? undefined,
    reviewer: view.reviewer ?? undefined,
  };
  const month = view.month && /^2\d{3}-(0[1-9]|1[0-2])$/.test(view.month) ? `${view.month}-01` : null;
  const opened = {
    ...selection,
    ...(month && {
      from: [month, selection.from ?? month].sort()[1],
      to: [monthEnd(month), selection.to ?? monthEnd(month)].sort()[0],
    }),
    author: view.of_author ?? selection.author,
    reviewer: view.of_reviewer ?? selection.reviewer,
  };
  const linkTo = (change: Partial<typeof view>) => serialize("/insights", { ...view, ...change });
  return { view, setView, selection, opened, linkTo };
}

export type View = ReturnType<typeof useView>["view"];

import Link from "next/link";
import { useHasRole } from "@/components/shell/session";
import { Section } from "@/components/ui/layout";
import { PARTIES } from "@/server/features/insights/wire/counts";
import type { InsightsView, Mean } from "@/server/features/insights/wire/shapes";
import { plural } from "@/server/protocol/text";
import { Bar, FigureLink, Line, Lines, RateLine, RateTile, Tile } from "./figures";
import { compact, costFloor, costText, duration, figureName, monthName } from "./words";

type Props = { insights: InsightsView };

export function Headlines({ insights: { trust, rounds, spending } }: Props) {
  const { per_plan } = spending;
  return (
    <section
      aria-label="At a glance"
      className="grid grid-cols-2 gap-2 md:gap-3 lg:grid-cols-5 max-lg:*:last:col-span-2"
    >
      <RateTile label="Spot checks that agree" rate={trust.agreement} />
      <RateTile label="Refusals overruled" rate={trust.overruled} />
      <RateTile label="Approvals revoked" rate={trust.revoked} />
      <Tile
        label="Rounds to approval"
        value={rounds.mean?.toFixed(1) ?? "–"}
        note={rounds.of > 0 ? `Mean of ${plural(rounds.of, "plan")}` : "None yet"}
        opens={{ figure: rounds.figure }}
      >
        <span className="h-3" />
      </Tile>
      <Tile
        label="Cost per plan"
        value={per_plan ? costText(per_plan) : "–"}
        note={
          per_plan ? `${compact(per_plan.tokens)} tokens · ${plural(per_plan.plans, "plan")}` : "None yet"
        }
        opens={{ figure: "plans" }}
      >
        <span className="h-3 text-muted text-xs leading-3">{per_plan && costFloor(per_plan)}</span>
      </Tile>
    </section>
  );
}

export function Reviews({ insights: { trust } }: Props) {
  return (
    <Section title="What the reviewer said">
      <Lines>
        <RateLine rate={trust.refused} />
        <RateLine rate={trust.waived} />
        <RateLine rate={trust.contradicted} />
        <RateLine rate={trust.unclear} />
        <RateLine rate={trust.outages} />
      </Lines>
    </Section>
  );
}

export function SpotChecks({ insights: { trust, project_id } }: Props) {
  const answer = useHasRole(project_id, "reviewer") && (
    <Link href="/checks" className="rounded-sm font-medium text-accent text-xs">
      Answer spot checks
    </Link>
  );
  const doubted = [
    ["approvals_doubted", trust.agreement_on_approvals],
    ["refusals_doubted", trust.agreement_on_refusals],
  ] as const;
  return (
    <Section title="Blind spot checks" action={answer}>
      <Lines>
        <RateLine rate={trust.agreement_on_approvals} />
        <RateLine rate={trust.agreement_on_refusals} />
        {doubted.map(([figure, { count, of }]) => (
          <Line
            key={figure}
            label={figureName(figure)}
            value={of > 0 ? String(of - count) : "–"}
            note={of > 0 ? `of ${plural(of, "check")}` : "None yet"}
            opens={{ figure }}
          />
        ))}
      </Lines>
    </Section>
  );
}

export function Rounds({ insights: { rounds } }: Props) {
  const [alone, ...reviewed] = rounds.bands;
  return (
    <Section title="Rounds to approval">
      <Lines>
        {reviewed.map((band) => (
          <RateLine key={band.figure} rate={band} />
        ))}
        {alone && <RateLine rate={alone} />}
      </Lines>
    </Section>
  );
}

export function Parking({ insights: { parking } }: Props) {
  const reasons = parking.reasons
    .filter(({ count }) => count > 0)
    .sort((left, right) => right.count - left.count);
  return (
    <Section title="Why runs parked">
      <Lines>
        {[parking.any, ...reasons].map((rate) => (
          <RateLine key={rate.figure} rate={rate} />
        ))}
      </Lines>
    </Section>
  );
}

function meanText({ mean, of }: Mean, noun: string): string {
  return mean === null ? "None yet" : `mean ${duration(mean)} · ${plural(of, noun)}`;
}

export function Waiting({ insights: { waiting_ms } }: Props) {
  const waits = PARTIES.map((party) => waiting_ms[party]);
  const all = waits.reduce((sum, { total }) => sum + total, 0);
  return (
    <Section title="Where the time goes">
      <Lines>
        {waits.map((wait) => (
          <Line
            key={wait.figure}
            label={figureName(wait.figure)}
            value={wait.of > 0 ? duration(wait.total) : "–"}
            note={meanText(wait, "wait")}
            opens={{ figure: wait.figure }}
          >
            <Bar share={all && wait.total / all} />
          </Line>
        ))}
      </Lines>
    </Section>
  );
}

export function TimeToAcknowledge({ insights: { acknowledge_ms: taken } }: Props) {
  const mean = taken.of > 0 && (
    <FigureLink opens={{ figure: taken.figure }} className="rounded-sm text-muted text-xs tabular-nums">
      {meanText(taken, "alarm")}
    </FigureLink>
  );
  return (
    <Section title="Time to acknowledge" action={mean}>
      <Lines>
        {taken.bands.map((band) => (
          <RateLine key={band.figure} rate={band} />
        ))}
      </Lines>
    </Section>
  );
}

export function Costs({ insights: { spending } }: Props) {
  const most = Math.max(...spending.months.map(({ tokens }) => tokens), 1);
  const rows = [{ ...spending, month: null }, ...spending.months];
  return (
    <Section title="Tokens and cost">
      <Lines>
        {rows.map((row) => (
          <Line
            key={row.month ?? "all"}
            label={row.month ? monthName(row.month) : "The whole period"}
            value={row.tokens > 0 ? costText(row) : "–"}
            note={[costFloor(row), `${compact(row.tokens)} tokens`].filter(Boolean).join(" · ")}
            opens={{ figure: "tokens", month: row.month }}
          >
            {row.month && <Bar share={row.tokens / most} />}
          </Line>
        ))}
      </Lines>
      <p className="text-muted text-xs empty:hidden">
        {spending.unpriced_tokens > 0 &&
          `${compact(spending.unpriced_tokens)} tokens have no price: an admin has entered none for their reviewer, or an outage spent them. `}
        {spending.estimated_tokens > 0 &&
          `${compact(spending.estimated_tokens)} tokens are estimates, because their reviewer reports no usage.`}
      </p>
    </Section>
  );
}

import type { ReactNode } from "react";
import { Section } from "@/components/ui/layout";
import { isOfPair } from "@/server/features/insights/wire/counts";
import type { InsightsView } from "@/server/features/insights/wire/shapes";
import { plural } from "@/server/protocol/text";
import { FigureLink, type FigureTarget, opensRate, rateText, sampleText } from "./figures";
import { useView } from "./view";
import { authorName, compact, costText, reviewerName, whole } from "./words";

const RATES = {
  refused: "Refusals",
  overruled: "Refusals overruled",
  revoked: "Approvals revoked",
  agreement: "Spot checks that agree",
} as const;
const RATE_NAMES = Object.keys(RATES) as (keyof typeof RATES)[];
const MOST_PAIRS = 50;

export function Pairs({ insights }: { insights: InsightsView }) {
  const { selection } = useView();
  const pairs = insights.pairs.filter((pair) => isOfPair(pair, selection));
  return (
    <Section title="By author and reviewer">
      <div className="overflow-x-auto rounded-lg border">
        <table className="w-full whitespace-nowrap tabular-nums">
          <thead className="bg-panel text-muted text-xs">
            <tr className="*:h-8 *:px-3 *:text-right *:font-normal *:first:text-left">
              {["Author and reviewer", "Runs", "Rounds", ...Object.values(RATES), "Cost per plan"].map(
                (name) => (
                  <th key={name} scope="col">
                    {name}
                  </th>
                ),
              )}
            </tr>
          </thead>
          <tbody>
            {pairs.slice(0, MOST_PAIRS).map((pair) => (
              <PairRow key={`${pair.author}\n${pair.reviewer}`} pair={pair} />
            ))}
          </tbody>
        </table>
      </div>
      {pairs.length > MOST_PAIRS && (
        <p className="text-muted text-xs">
          These are the {MOST_PAIRS} busiest of {pairs.length} pairs. Choose an author or a reviewer to see
          others.
        </p>
      )}
    </Section>
  );
}

function PairRow({ pair }: { pair: InsightsView["pairs"][number] }) {
  const { setView } = useView();
  const { author, reviewer, rounds, trust, per_plan } = pair;
  const cell = (opens: FigureTarget, value: string, note?: ReactNode) => (
    <td key={opens.figure} className="p-0">
      <FigureLink
        opens={{ ...opens, of_author: author, of_reviewer: reviewer }}
        className="block h-12 px-3 py-1.5 text-right"
      >
        <span className="block font-medium">{value}</span>
        <span className="block text-muted text-xs">{note}</span>
      </FigureLink>
    </td>
  );
  return (
    <tr className="border-t">
      <th scope="row" className="p-0 font-normal">
        <button
          type="button"
          title="Show only this pair"
          className="block h-12 w-full px-3 text-left -outline-offset-2 *:block *:max-w-36 md:*:max-w-64 *:truncate hover:bg-hover"
          onClick={() => setView({ author, reviewer }, { history: "push" })}
        >
          <span className="font-medium">{authorName(author)}</span>
          <span className="text-muted text-xs">
            {reviewer ? `reviewed by ${reviewer}` : reviewerName("")}
          </span>
        </button>
      </th>
      {cell({ figure: "runs" }, whole(pair.runs))}
      {cell(
        { figure: rounds.figure },
        rounds.mean?.toFixed(1) ?? "–",
        rounds.of > 0 && plural(rounds.of, "plan"),
      )}
      {RATE_NAMES.map((name) =>
        cell(opensRate(trust[name]), rateText(trust[name]), trust[name].of > 0 && sampleText(trust[name])),
      )}
      {cell(
        { figure: "plans" },
        per_plan ? costText(per_plan) : "–",
        per_plan && `${compact(per_plan.tokens)} tokens`,
      )}
    </tr>
  );
}

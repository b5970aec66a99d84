"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartNoAxesColumn, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { PageTitle } from "@/components/shell/page-title";
import { useHasRole } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { EmptyState, Loaded } from "@/components/ui/states";
import { isOfPair } from "@/server/features/insights/wire/counts";
import type { InsightsView } from "@/server/features/insights/wire/shapes";
import { plural } from "@/server/protocol/text";
import { FigureLink } from "./figures";
import { Filters } from "./filters";
import { Pairs } from "./pairs";
import { RunsDialog } from "./runs-dialog";
import {
  Costs,
  Headlines,
  Parking,
  Reviews,
  Rounds,
  SpotChecks,
  TimeToAcknowledge,
  Waiting,
} from "./sections";
import { SettingsDialog } from "./settings-dialog";
import { useView } from "./view";

export function InsightsPage() {
  const { view, selection } = useView();
  const [editing, setEditing] = useState(false);
  const isAdmin = useHasRole(selection.project_id ?? "", "admin");
  const query = useQuery(
    useTRPC().insights.get.queryOptions(selection, {
      placeholderData: keepPreviousData,
      staleTime: 0,
      refetchInterval: ({ state }) => (state.data?.complete === false ? 1000 : 30_000),
    }),
  );
  return (
    <>
      <PageTitle>Insights</PageTitle>
      <h1 className="sr-only">Insights</h1>
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2 md:px-6">
        <Filters pairs={query.data?.pairs ?? []} />
        {isAdmin && (
          <Button
            icon={SlidersHorizontal}
            className="ml-auto max-md:flex-1 max-md:basis-36 max-md:px-1"
            disabled={!query.data || query.isPlaceholderData}
            onClick={() => setEditing(true)}
          >
            Prices and spot checks
          </Button>
        )}
      </div>
      <div aria-busy={query.isPlaceholderData} className="relative flex-1 overflow-y-auto">
        <Loaded query={query}>{(insights) => <Report insights={insights} />}</Loaded>
      </div>
      {view.figure && <RunsDialog key={view.figure} figure={view.figure} />}
      {editing && query.data && <SettingsDialog insights={query.data} onClose={() => setEditing(false)} />}
    </>
  );
}

function Report({ insights }: { insights: InsightsView }) {
  const { view, selection, setView } = useView();
  if (insights.complete && !insights.pairs.some((pair) => isOfPair(pair, selection))) {
    const narrowed = view.period !== "all" || view.author !== null || view.reviewer !== null;
    const widen = () => setView({ period: "all", from: null, to: null, author: null, reviewer: null });
    return (
      <EmptyState
        icon={ChartNoAxesColumn}
        title={narrowed ? "No runs match" : "No runs yet"}
        action={narrowed && <Button onClick={widen}>Show all runs</Button>}
      >
        As plans are reviewed, this page shows how far people agree with the reviewer, and what it costs.
      </EmptyState>
    );
  }
  return (
    <div className="flex max-w-[100rem] flex-col gap-6 p-4 md:px-6">
      <div className="flex flex-col gap-3">
        {!insights.complete && (
          <Notice tone="warning" role="status" title="Still counting.">
            Some runs are not in these figures yet.
          </Notice>
        )}
        <p className="text-muted">
          <FigureLink opens={{ figure: "runs" }} className="rounded-sm font-medium text-ink">
            {plural(insights.runs, "run")}
          </FigureLink>{" "}
          started in this period. Each rate shows its sample and 95% interval, and each figure opens its runs.
        </p>
        <Headlines insights={insights} />
      </div>
      <Pairs insights={insights} />
      <div className="grid gap-6 xl:grid-cols-2">
        <Reviews insights={insights} />
        <SpotChecks insights={insights} />
        <Rounds insights={insights} />
        <Parking insights={insights} />
        <Waiting insights={insights} />
        <TimeToAcknowledge insights={insights} />
      </div>
      <Costs insights={insights} />
    </div>
  );
}

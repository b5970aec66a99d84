"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { FileText, ListChecks, Plus, SearchX } from "lucide-react";
import Link from "next/link";
import { useQueryStates } from "nuqs";
import { useCallback, useRef, useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { NewRunForm } from "@/components/pipeline/new-run";
import { authorName, runLook } from "@/components/run/looks";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { Arrivals, useSteadyRows } from "@/components/ui/arrivals";
import { Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { SearchBox } from "@/components/ui/search-box";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { RunSummary } from "@/server/features/runs/wire";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import { FILTERS, FilterSelects } from "./filters";
import { NewPlanForm, useWritableProjects } from "./new-plan";

const COLUMNS =
  "grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 px-4 md:grid-cols-[minmax(0,1fr)_13rem_4rem_5.5rem] lg:grid-cols-[minmax(0,1fr)_14rem_11rem_4rem_5.5rem] md:px-6";

export function RunsPage() {
  const [filters, setFilters] = useQueryStates(FILTERS);
  const [pasting, setPasting] = useState(false);
  const [requesting, setRequesting] = useState(false);
  const mayCreate = useWritableProjects().length > 0;
  const list = useRef<HTMLUListElement>(null);
  const input = {
    search: filters.q.trim() || undefined,
    status: filters.status ?? undefined,
    waiting_on: filters.waiting_on ?? undefined,
    scope: filters.scope ?? undefined,
    project_id: filters.project ?? undefined,
  };
  const query = useInfiniteQuery(
    useTRPC().runs.list.infiniteQueryOptions(input, { ...PAGED, placeholderData: keepPreviousData }),
  );
  const { rows, waiting, release } = useSteadyRows(query, JSON.stringify(input));
  const search = useCallback((q: string) => void setFilters({ q }), [setFilters]);

  const move = (step: number) => {
    const links = [...(list.current?.querySelectorAll("a") ?? [])];
    links[Math.max(links.indexOf(document.activeElement as HTMLAnchorElement) + step, 0)]?.focus();
  };
  useCommands("Lists", [
    { label: "Next run", keys: "j", repeats: true, run: () => move(1) },
    { label: "Previous run", keys: "k", repeats: true, run: () => move(-1) },
    mayCreate && { label: "New run", keys: "c", run: () => setRequesting(true) },
    mayCreate && { label: "Review a plan", keys: "n", run: () => setPasting(true) },
  ]);

  const empty = Object.values(input).some(Boolean) ? (
    <EmptyState
      icon={SearchX}
      title="No run matches"
      action={<Button onClick={() => setFilters(null)}>Clear the filters</Button>}
    >
      Search looks at titles and at the text of plans.
    </EmptyState>
  ) : (
    <EmptyState icon={ListChecks} title="No runs yet">
      Each plan that an agent or a person sends starts a run, and is listed here.
    </EmptyState>
  );
  return (
    <>
      <PageTitle>Runs</PageTitle>
      <h1 className="sr-only">Runs</h1>
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2 md:px-6">
        <SearchBox label="Search runs" value={filters.q} onChange={search} className="flex-1 md:max-w-72" />
        <FilterSelects filters={filters} onChange={setFilters} />
        {mayCreate && (
          <div className="ml-auto flex gap-2">
            <Button icon={FileText} onClick={() => setPasting(true)}>
              Review a plan
            </Button>
            <Button variant="primary" icon={Plus} onClick={() => setRequesting(true)}>
              New run
            </Button>
          </div>
        )}
      </div>
      <div className="relative flex-1 scroll-pt-8 overflow-y-auto">
        <Arrivals count={waiting.length} onShow={release} />
        <Loaded query={query}>
          {() =>
            rows.length === 0 ? (
              empty
            ) : (
              <>
                <div
                  aria-hidden
                  className={`${COLUMNS} sticky top-0 h-8 border-b bg-panel text-muted text-xs max-md:hidden`}
                >
                  <span>Run</span>
                  <span>Status</span>
                  <span className="max-lg:hidden">Author</span>
                  <span>Rounds</span>
                  <span className="text-right">Updated</span>
                </div>
                <ul ref={list} aria-label="Runs">
                  {rows.map((run) => (
                    <RunRow key={run.id} run={run} />
                  ))}
                </ul>
                <LoadMore query={query} />
              </>
            )
          }
        </Loaded>
      </div>
      {requesting && (
        <Dialog
          title="New run"
          description="You confirm the goal, and the plan is reviewed before any work starts."
          className="md:max-w-2xl"
          onClose={() => setRequesting(false)}
        >
          <NewRunForm />
        </Dialog>
      )}
      {pasting && (
        <Dialog
          title="Review a plan"
          description="It is reviewed like one that an agent sends."
          className="md:max-w-2xl"
          onClose={() => setPasting(false)}
        >
          <NewPlanForm />
        </Dialog>
      )}
    </>
  );
}

function RunRow({ run }: { run: RunSummary }) {
  const look = runLook(run);
  const label = run.parked_reason
    ? `${look.label}: ${REASON_LABELS[run.parked_reason].toLowerCase()}`
    : look.label;
  return (
    <li className="border-b">
      <Link
        href={`/runs/${run.id}`}
        prefetch={false}
        className={`${COLUMNS} py-2.5 -outline-offset-2 hover:bg-panel md:py-1.5`}
      >
        <span className="truncate font-medium max-md:col-span-2">{run.title}</span>
        <Status {...look} label={label} className="max-md:text-muted" />
        <span className="truncate text-muted max-lg:hidden">{authorName(run)}</span>
        <span className="text-muted tabular-nums max-md:hidden">
          {run.rounds_spent > 0 && `${run.rounds_spent} of ${run.max_review_rounds}`}
        </span>
        <Time plain at={run.updated_at} className="text-right text-muted text-xs" />
      </Link>
    </li>
  );
}

"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { FileText, ListChecks, Plus, SearchX } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useCallback, useRef, useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { NewRunForm } from "@/components/pipeline/new-run";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { Arrivals, useSteadyRows } from "@/components/ui/arrivals";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { SearchBox } from "@/components/ui/search-box";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { FILTERS, RunFilters } from "./filters";
import { NewPlanForm, useWritableProjects } from "./new-plan";
import { RunRow, RunsHeading } from "./run-row";

export function RunsPage() {
  const [filters, setFilters] = useQueryStates(FILTERS);
  const [pasting, setPasting] = useState(false);
  const [requesting, setRequesting] = useState(false);
  const mayCreate = useWritableProjects().length > 0;
  const list = useRef<HTMLUListElement>(null);
  const input = {
    search: filters.q.trim() || undefined,
    progress: filters.progress ?? undefined,
    repository: filters.repository || undefined,
    branch: filters.branch?.trim() || undefined,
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
      Search looks at titles and at the text of plans. A branch needs its whole name.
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
        <SearchBox
          label="Search runs"
          value={filters.q}
          onChange={search}
          className="min-w-40 flex-1 md:max-w-72"
        />
        <RunFilters filters={filters} onChange={setFilters} runs={rows} />
        {mayCreate && (
          <div className="flex gap-2 max-md:w-full max-md:*:flex-1 md:ml-auto">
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
                <RunsHeading />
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

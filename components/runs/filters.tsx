import { useQuery } from "@tanstack/react-query";
import { ListFilter } from "lucide-react";
import { type inferParserType, parseAsString, parseAsStringLiteral } from "nuqs";
import { useCallback, useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Select } from "@/components/ui/input";
import type { RunSummary } from "@/server/features/runs/wire";
import { LIMITS } from "@/server/protocol/limits";
import { PROGRESS_LABELS, Progress } from "@/server/protocol/run/progress";
import { RunStatus, Scope, WaitingOn } from "@/server/protocol/run/records";
import { BranchFilter } from "./branch-filter";

export const FILTERS = {
  q: parseAsString.withDefault(""),
  progress: parseAsStringLiteral(Progress.options),
  repository: parseAsString,
  branch: parseAsString,
  status: parseAsStringLiteral(RunStatus.options),
  waiting_on: parseAsStringLiteral(WaitingOn.options),
  scope: parseAsStringLiteral(Scope.options),
  project: parseAsString,
};
type Filters = inferParserType<typeof FILTERS>;

const STATUSES: Record<RunStatus, string> = {
  active: "Active",
  parked: "Parked",
  completed: "Approved or completed",
  failed: "Rejected",
  stopped: "Stopped",
};
const WAITING_ON_LABELS: Record<WaitingOn, string> = {
  person: "Waits for a person",
  model: "Waits for a model",
  agent: "Waits for the agent",
  nobody: "Waits for nobody",
};
const SCOPES: Record<Scope, string> = { plan: "Plan only", tasks: "Tasks only", full: "Plan and tasks" };

type Props = { filters: Filters; onChange: (next: Partial<Filters>) => void; runs: RunSummary[] };

/** A row of its own, which a phone shows on request. */
export function RunFilters({ filters, onChange, runs }: Props) {
  const { projects } = useMe();
  const [open, setOpen] = useState(false);
  const known = useQuery(
    useTRPC().runs.repositories.queryOptions({
      project_id: filters.project ?? undefined,
      limit: LIMITS.pageSize,
    }),
  );
  // A link may name one that is not listed, and a run may have brought a new one since.
  const repositories = distinct([
    ...(known.data?.items.map(({ name }) => name) ?? []),
    ...runs.map((run) => run.repository_name),
    filters.repository,
  ]);
  const setBranch = useCallback((branch: string) => onChange({ branch: branch || null }), [onChange]);
  const chosen = Object.values({ ...filters, q: null }).filter(Boolean).length;

  const select = (
    key: keyof Filters,
    label: string,
    options: [string, string][],
    look = "md:max-w-40 md:flex-2",
  ) => (
    <Select
      aria-label={label}
      value={filters[key] ?? ""}
      className={cn("min-w-0", look)}
      onChange={(event) => onChange({ [key]: event.target.value || null })}
      options={options}
    >
      <option value="">Any {label.toLowerCase()}</option>
    </Select>
  );
  return (
    <>
      <Button icon={ListFilter} aria-expanded={open} className="md:hidden" onClick={() => setOpen(!open)}>
        {chosen > 0 ? `Filters (${chosen})` : "Filters"}
      </Button>
      <div className={cn("w-full grid-cols-2 gap-2 md:order-last md:flex", open ? "grid" : "hidden")}>
        {select(
          "repository",
          "Repository",
          repositories.map((name) => [name, name]),
          "col-span-2 md:max-w-72 md:flex-3",
        )}
        <BranchFilter
          value={filters.branch ?? ""}
          onChange={setBranch}
          offered={distinct(runs.map((run) => run.branch))}
        />
        {select("progress", "Progress", Object.entries(PROGRESS_LABELS))}
        {select("status", "Status", Object.entries(STATUSES))}
        {select("waiting_on", "Turn", Object.entries(WAITING_ON_LABELS))}
        {select("scope", "Scope", Object.entries(SCOPES))}
        {projects.length > 1 &&
          select(
            "project",
            "Project",
            projects.map(({ id, name }) => [id, name]),
          )}
      </div>
    </>
  );
}

const distinct = (names: (string | null)[]) => [...new Set(names.flatMap((name) => name || []))].sort();

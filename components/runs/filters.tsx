import { type inferParserType, parseAsString, parseAsStringLiteral } from "nuqs";
import { useMe } from "@/components/shell/session";
import { Select } from "@/components/ui/input";
import { RunStatus, Scope, WaitingOn } from "@/server/protocol/run/records";

export const FILTERS = {
  q: parseAsString.withDefault(""),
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

export function FilterSelects({
  filters,
  onChange,
}: {
  filters: Filters;
  onChange: (next: Partial<Filters>) => void;
}) {
  const { projects } = useMe();
  const select = (key: keyof Filters, label: string, options: [string, string][]) => (
    <Select
      aria-label={label}
      value={filters[key] ?? ""}
      className="min-w-0 flex-1 md:w-40 md:flex-none"
      onChange={(event) => onChange({ [key]: event.target.value || null })}
      options={options}
    >
      <option value="">Any {label.toLowerCase()}</option>
    </Select>
  );
  return (
    <div className="flex gap-2 max-md:order-last max-md:w-full">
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
  );
}

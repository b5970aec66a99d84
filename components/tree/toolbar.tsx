import { Hourglass } from "lucide-react";
import { memo, useCallback } from "react";
import { useCommands } from "@/components/shell/commands";
import { STATUSES } from "@/components/trace/looks";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { SearchBox } from "@/components/ui/search-box";
import { TraceStatus } from "@/server/protocol/trace/records";
import { type Filter, useTreeView } from "./address";

export const TreeToolbar = memo(function TreeToolbar() {
  const [{ find, show }, setView] = useTreeView();
  const blocking = show === "blocking";
  const toggleBlocking = () => setView({ show: blocking ? null : "blocking", find: null, at: null });
  const search = useCallback(
    (text: string) =>
      void setView((view) => ({ find: text, show: view.show === "blocking" ? null : view.show, at: null })),
    [setView],
  );
  useCommands("Tasks", [{ label: "What is blocking this run", keys: "b", run: toggleBlocking }]);
  return (
    <div className="flex shrink-0 flex-wrap gap-2 border-b p-2 md:pl-4">
      <SearchBox label="Search the tasks" value={find} onChange={search} className="min-w-28 flex-1" />
      <Select
        aria-label="Tasks to show"
        className="w-32"
        value={blocking ? "" : (show ?? "")}
        onChange={(event) => setView({ show: (event.target.value || null) as Filter | null, at: null })}
        options={TraceStatus.options.map((status) => [status, STATUSES[status].label])}
      >
        <option value="">All tasks</option>
        <option value="needs_person">Needs a person</option>
        <option value="open">Open</option>
      </Select>
      <Button
        icon={Hourglass}
        aria-pressed={blocking}
        className="aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent max-md:w-full"
        onClick={toggleBlocking}
      >
        What is blocking
      </Button>
    </div>
  );
});

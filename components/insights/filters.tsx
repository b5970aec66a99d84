import { useMe } from "@/components/shell/session";
import { Input, Select } from "@/components/ui/input";
import type { Pair } from "@/server/features/insights/wire/counts";
import { PERIODS, useView, type View } from "./view";
import { authorName, reviewerName } from "./words";

const WIDTH = "min-w-0 flex-1 basis-36 md:w-44 md:flex-none md:basis-auto";
/** An empty name is a choice of its own, so "any" needs another value. */
const ANY = "\n";

export function Filters({ pairs }: { pairs: Pair[] }) {
  const { projects } = useMe();
  const { view, setView, selection } = useView();
  const names = (side: keyof Pair, label: string, nameOf: (name: string) => string) => (
    <Select
      aria-label={label}
      className={WIDTH}
      value={view[side] ?? ANY}
      onChange={({ target }) => setView({ [side]: target.value === ANY ? null : target.value })}
      options={[...new Set([...pairs, view].flatMap((pair) => pair[side] ?? []))]
        .sort()
        .map((name) => [name, nameOf(name)])}
    >
      <option value={ANY}>Any {side}</option>
    </Select>
  );
  const day = (end: "from" | "to", label: string) => (
    <Input
      type="date"
      aria-label={label}
      className={WIDTH}
      defaultValue={view[end] ?? ""}
      min="2000-01-01"
      max="2999-12-31"
      // A year that is still being typed is out of range.
      onChange={({ target }) => target.validity.valid && setView({ [end]: target.value || null })}
    />
  );
  return (
    <>
      {projects.length > 1 && (
        <Select
          aria-label="Project"
          className={WIDTH}
          value={selection.project_id}
          onChange={({ target }) => setView({ project: target.value, author: null, reviewer: null })}
          options={projects.map(({ id, name }) => [id, name])}
        />
      )}
      <Select
        aria-label="Period"
        className={WIDTH}
        value={view.period}
        onChange={({ target }) => setView({ period: target.value as View["period"], from: null, to: null })}
        options={Object.entries(PERIODS)}
      />
      {view.period === "custom" && day("from", "First day")}
      {view.period === "custom" && day("to", "Last day")}
      {names("author", "Author", authorName)}
      {names("reviewer", "Reviewer", reviewerName)}
    </>
  );
}

import { Select } from "@/components/ui/input";
import { useWorkbench } from "./context";

type Props = { label: string; value: number; onChange: (revision: number) => void };

export function RevisionSelect({ label, value, onChange }: Props) {
  const { run, reading } = useWorkbench();
  return (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(Number(event.target.value))}
      options={run.revisions
        .filter(({ revision }) => revision <= reading.seen.revision)
        .map(({ revision }) => [
          revision,
          `Revision ${revision}${revision === run.approved_revision ? " (approved)" : ""}`,
        ])}
    />
  );
}

import { Select } from "@/components/ui/input";
import { useBench } from "./context";

type Props = { label: string; value: number; onChange: (revision: number) => void };

export function RevisionSelect({ label, value, onChange }: Props) {
  const { run, reading } = useBench();
  return (
    <Select aria-label={label} value={value} onChange={(event) => onChange(Number(event.target.value))}>
      {run.revisions
        .filter(({ revision }) => revision <= reading.seen.revision)
        .map(({ revision }) => (
          <option key={revision} value={revision}>
            Revision {revision}
            {revision === run.approved_revision ? " (approved)" : ""}
          </option>
        ))}
    </Select>
  );
}

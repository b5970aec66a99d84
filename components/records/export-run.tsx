import { FileJson, FileText } from "lucide-react";
import { MenuItem } from "@/components/ui/menu";

/** A link's download streams to disk, and leaves the page where it is. */
function download(runId: string, format: "markdown" | "jsonl"): void {
  const href = `/api/v1/runs/${runId}/export?format=${format}`;
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

/** Items for a run's `Menu`. */
export function ExportRun({ run }: { run: { id: string } }) {
  return (
    <>
      <MenuItem icon={FileText} onSelect={() => download(run.id, "markdown")}>
        Download as Markdown
      </MenuItem>
      <MenuItem icon={FileJson} onSelect={() => download(run.id, "jsonl")}>
        Export as JSON Lines
      </MenuItem>
    </>
  );
}

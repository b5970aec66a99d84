import { FileJson, FileText } from "lucide-react";
import { download } from "@/components/ui/download";
import { MenuItem } from "@/components/ui/menu";

/** Items for a run's `Menu`. */
export function ExportRun({ run }: { run: { id: string } }) {
  const save = (format: "markdown" | "jsonl") => download(`/api/v1/runs/${run.id}/export?format=${format}`);
  return (
    <>
      <MenuItem icon={FileText} onSelect={() => save("markdown")}>
        Download as Markdown
      </MenuItem>
      <MenuItem icon={FileJson} onSelect={() => save("jsonl")}>
        Export as JSON Lines
      </MenuItem>
    </>
  );
}

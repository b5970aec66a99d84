import { Copy, Ellipsis, Link } from "lucide-react";
import { useCopyToClipboard } from "usehooks-ts";
import { isSharedPage } from "@/components/api/shared-link";
import { DownloadReceipt } from "@/components/records/download-receipt";
import { ExportRun } from "@/components/records/export-run";
import { PurgeRun } from "@/components/settings/purge-run";
import { ShareRun } from "@/components/share/share-run";
import { IconButton } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import type { RunView } from "@/server/features/runs/wire";

/** What can be done with the run as a record. A control that opens a dialog sits beside the menu, which unmounts. */
export function RunActions({ run }: { run: RunView }) {
  const [, write] = useCopyToClipboard();
  const copy = async (text: string) =>
    (await write(text))
      ? toast.success("Copied")
      : toast.error("The browser refused to copy.", { description: text });
  return (
    <div className="ml-auto flex shrink-0 items-center">
      <span className="mr-2 select-all font-mono text-muted text-xs max-xl:hidden">{run.id}</span>
      <ShareRun run={run} />
      <PurgeRun run={run} />
      <Menu trigger={<IconButton icon={Ellipsis} label="More for this run" />}>
        <MenuItem icon={Link} onSelect={() => copy(location.href)}>
          Copy a link to this view
        </MenuItem>
        <MenuItem icon={Copy} onSelect={() => copy(run.id)}>
          Copy the run's id
        </MenuItem>
        {!isSharedPage() && <ExportRun run={run} />}
        {!isSharedPage() && run.progress === "signed" && <DownloadReceipt run={run} />}
      </Menu>
    </div>
  );
}

import { ReceiptText } from "lucide-react";
import { messageOf } from "@/components/api/errors";
import { trpcClient } from "@/components/api/trpc";
import { downloadText } from "@/components/ui/download";
import { MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";

/** An item for a signed run's `Menu`. */
export function DownloadReceipt({ run: { id } }: { run: { id: string } }) {
  const save = () =>
    trpcClient.coverage.receipt.query({ id }).then(
      (receipt) => downloadText([JSON.stringify(receipt, null, 2)], "application/json", `receipt-${id}.json`),
      (error) => toast.error(messageOf(error)),
    );
  return (
    <MenuItem icon={ReceiptText} onSelect={save}>
      Download the receipt
    </MenuItem>
  );
}

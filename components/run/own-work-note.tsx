import { UserRoundX } from "lucide-react";
import { Notice } from "@/components/ui/notice";
import type { RunView } from "@/server/features/runs/wire";

/** Stands where the buttons that let work through would be. */
export function OwnWorkNote({ run }: { run: RunView }) {
  if (!run.may_not_sign) return null;
  return (
    <Notice icon={UserRoundX} className="py-1.5 text-xs [&_svg]:mt-px">
      {run.may_not_sign}
    </Notice>
  );
}

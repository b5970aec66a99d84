import { toast } from "@/components/ui/toast";
import type { RunView } from "@/server/features/runs/wire";
import { decisionLook } from "./looks";

/** Confirms the decision just made. `open` leads back to a run that has left the screen. */
export function announceDecision(run: RunView, open?: () => void) {
  const decision = run.decisions.at(-1);
  if (!decision) return;
  toast.success(decisionLook(decision).label, {
    description: run.title,
    action: open && { label: "Open", onClick: open },
  });
}

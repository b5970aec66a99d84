import type { RunView } from "@/server/features/runs/wire";

/** Whether to show the controls that change a tree. The server offers no decision to a viewer, or on an ended run. */
export function mayDecide(run: RunView): boolean {
  return run.allowed_decisions.length > 0 && !run.imported;
}

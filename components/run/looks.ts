import {
  Bot,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleStop,
  CircleX,
  Signature,
  Siren,
} from "lucide-react";
import type { StatusLook } from "@/components/ui/badge";
import type { RunSummary } from "@/server/features/runs/wire";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import type { ItemReason } from "@/server/protocol/run/records";

export function runLook(run: RunSummary): StatusLook {
  switch (run.status) {
    case "completed":
      return { tone: "success", icon: CircleCheck, label: run.scope === "plan" ? "Approved" : "Completed" };
    case "failed":
      return { tone: "danger", icon: CircleX, label: "Rejected" };
    case "stopped":
      return { tone: "neutral", icon: CircleStop, label: "Stopped" };
    case "parked":
      return { tone: "danger", icon: CirclePause, label: "Parked" };
    case "active":
      if (run.waiting_on === "person") return { tone: "warning", icon: CircleDot, label: "Needs a person" };
      if (run.waiting_on === "model")
        return {
          tone: "accent",
          icon: CircleDashed,
          label: run.phase === "review" ? "In review" : "With a model",
        };
      return { tone: "neutral", icon: Bot, label: "With the agent" };
  }
}

export function reasonLook({ reason, alarm }: { reason: ItemReason; alarm: boolean }): StatusLook {
  return {
    tone: alarm ? "danger" : "warning",
    icon: alarm ? Siren : reason === "signature_needed" ? Signature : CircleDot,
    label: REASON_LABELS[reason],
  };
}

export function authorName({ author }: Pick<RunSummary, "author">): string | null {
  return author.name ?? author.model ?? author.family;
}

import { Circle, CircleCheck, CircleMinus, CircleX } from "lucide-react";
import type { StatusLook } from "@/components/ui/badge";
import type { Signature } from "@/server/features/work/wire";

export const CHECK_OUTCOMES: Record<Signature["checks"][number]["outcome"], StatusLook> = {
  passed: { tone: "success", icon: CircleCheck, label: "Passed" },
  passed_when_repeated: { tone: "warning", icon: CircleCheck, label: "Failed, then passed" },
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
  not_run: { tone: "neutral", icon: Circle, label: "Not run" },
  waived: { tone: "warning", icon: CircleMinus, label: "Waived" },
};

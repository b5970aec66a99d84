import {
  Circle,
  CircleCheck,
  CircleMinus,
  CircleX,
  ShieldOff,
  Signature as SignatureIcon,
  Undo2,
  User,
} from "lucide-react";
import type { StatusLook } from "@/components/ui/badge";
import type { Signature } from "@/server/features/work/wire";
import type { ValidationOutcome } from "@/server/protocol/trace/records";
import type { ItemState } from "./items";

export const ITEM_STATES: Record<ItemState, StatusLook> = {
  met: { tone: "success", icon: CircleCheck, label: "Met" },
  unmet: { tone: "danger", icon: CircleX, label: "Not met" },
  set_aside: { tone: "warning", icon: CircleMinus, label: "Set aside" },
  waived: { tone: "warning", icon: CircleMinus, label: "Waived" },
  manual: { tone: "warning", icon: User, label: "Left to a person" },
  unjudged: { tone: "neutral", icon: Circle, label: "Not judged" },
};

export const PERSONS_VERDICTS: Record<ValidationOutcome, StatusLook> = {
  passed: { tone: "success", icon: SignatureIcon, label: "Signed" },
  failed: { tone: "warning", icon: Undo2, label: "Sent back" },
};

export const REVOKED: StatusLook = { tone: "danger", icon: ShieldOff, label: "Signature revoked" };

export const CHECK_OUTCOMES: Record<Signature["checks"][number]["outcome"], StatusLook> = {
  passed: { tone: "success", icon: CircleCheck, label: "Passed" },
  passed_when_repeated: { tone: "warning", icon: CircleCheck, label: "Failed, then passed" },
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
  not_run: { tone: "neutral", icon: Circle, label: "Not run" },
  waived: { tone: "warning", icon: CircleMinus, label: "Waived" },
};

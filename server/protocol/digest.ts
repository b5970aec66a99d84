import { createHash } from "node:crypto";
import { type Plan, planText } from "./text";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function planDigest(plan: Plan): string {
  return sha256(planText(plan));
}

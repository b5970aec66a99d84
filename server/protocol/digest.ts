import { hash } from "node:crypto";
import { type Plan, planText } from "./text";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

export function planDigest(plan: Plan): string {
  return sha256(planText(plan));
}

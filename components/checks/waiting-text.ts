import { MOST_COUNTED } from "@/server/protocol/wire/inbox";

export function waitingText(open: number): string {
  return `${open.toLocaleString("en")}${open >= MOST_COUNTED ? "+" : ""} waiting`;
}

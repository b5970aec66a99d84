import { MOST_COUNTED } from "@/server/protocol/paging";

export function waitingText(open: number): string {
  return `${open.toLocaleString("en")}${open >= MOST_COUNTED ? "+" : ""} waiting`;
}

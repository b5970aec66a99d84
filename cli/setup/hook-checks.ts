import type { Check } from "@/cli/commands/doctor";
import { describeHooks } from "./hook-settings";

/** One check for each installed hook. */
export function checkHooks(): Check[] {
  return describeHooks().map(({ title, fault }) => {
    const name = `Hook for ${title}`;
    return fault
      ? { name, state: "fail", detail: fault, fix: "Run `countersign setup` again." }
      : { name, state: "ok", detail: "Installed." };
  });
}

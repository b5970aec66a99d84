import { parseArgs } from "node:util";
import { AGENT_NAMES, type AgentName } from "./agent";

export type HookFlags = {
  auto?: boolean;
  timeout?: number;
  author?: string;
  attach?: boolean;
  open?: boolean;
  data?: string;
};

const [SWITCH, TEXT] = [{ type: "boolean" }, { type: "string" }] as const;
const options = { auto: SWITCH, attach: SWITCH, open: SWITCH, timeout: TEXT, author: TEXT, data: TEXT };

/**
 * Reads a plain call of the hook without the whole program, whose loading every plan would pay for.
 * Anything else, with help and errors, is left to that program.
 */
export function plainHookCall([command, name, ...args]: string[]): [AgentName, HookFlags] | undefined {
  const agent = AGENT_NAMES.find((known) => known === name);
  if (command !== "hook" || !agent) return;
  try {
    const { timeout, ...flags } = parseArgs({ args, options }).values;
    if (timeout === undefined) return [agent, flags];
    if (/^\d{1,6}$/.test(timeout)) return [agent, { ...flags, timeout: Number(timeout) }];
  } catch {}
}

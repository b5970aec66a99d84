import { parseArgs } from "node:util";
import { importBuilt } from "@/cli/built";
import { isInsideReviewer } from "@/local/review-mark";
import type { JsonObject } from "@/server/protocol/text";
import { AGENT_NAMES, type AgentName, HOOK_SECONDS } from "./agent";
import { inMainSession } from "./copilot-session";
import { GATES, HOOK_OPTIONS, type HookFlags, isSeconds } from "./flags";
import { needsAnswer } from "./needs-answer";
import { readEvent } from "./read-event";

// The hook runs at every turn, and most turns need nothing. So this is a small bundle of its own, which loads the
// rest only for an event that calls for it.

/** Past the time-out, for a step that was under way. */
const GRACE_MS = 2000;

/** Always answers, in time and with exit code 0: every agent carries on past a hook that fails. */
export async function hook(name: AgentName, flags: HookFlags): Promise<never> {
  // Our own reviewer may be one of these agents.
  if (isInsideReviewer(process.env)) process.exit(0);
  if (flags.data) process.env.COUNTERSIGN_DATA = flags.data;

  const timeoutMs = (flags.timeout ?? HOOK_SECONDS[name]) * 1000;
  const deadline = Date.now() + timeoutMs;
  const overdue = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error("The hook ran out of time.")), timeoutMs + GRACE_MS);
  });
  let event: JsonObject = {};
  let fault: unknown;
  try {
    event = await Promise.race([readEvent(process.stdin), overdue]);
    if (name === "copilot") event = inMainSession(event);
    if (!needsAnswer(name, flags.gate, event)) process.exit(0);
  } catch (error) {
    fault = error;
  }

  const { answerEvent }: typeof import("./answer-event") = await importBuilt("answer-event");
  const output = await answerEvent({ name, flags, event, deadline }, overdue, fault);
  // An agent that has stopped listening needs no answer.
  process.stdout.removeAllListeners("error").on("error", () => {});
  await new Promise((flushed) => process.stdout.write(output ? `${JSON.stringify(output)}\n` : "", flushed));
  process.exit(0);
}

/** False where the arguments are wrong or ask for help. The whole command then says so. */
export function tryHook(args: string[]): boolean {
  let parsed: ReturnType<typeof parse>;
  const parse = () => parseArgs({ args, options: HOOK_OPTIONS, allowPositionals: true });
  try {
    parsed = parse();
  } catch {
    return false;
  }
  const { gate: mode = "plans", timeout, ...flags } = parsed.values;
  const name = AGENT_NAMES.find((known) => known === parsed.positionals.join());
  const gate = GATES.find((known) => known === mode);
  if (!name || !gate || (timeout !== undefined && !isSeconds(timeout))) return false;
  void hook(name, { ...flags, gate, timeout: timeout === undefined ? undefined : Number(timeout) });
  return true;
}

import type { Thread } from "@/cli/plans/thread";
import type { Run } from "@/client/index";
import type { PollOptions } from "@/client/poll";

/**
 * Most agents show nothing of a hook until it returns. So where a person is needed, the hook returns once to say
 * so, with the link, and waits when the plan comes back. A user who interrupts that wait and asks for the same
 * plan again has read the notice, and gets to choose.
 */
export type WaitStep = "announce" | "wait" | "give_up";

export function stepFor(run: Run, { notice, digest }: Thread, auto: boolean): WaitStep {
  if (notice?.run !== run.id) return "announce";
  if (notice.waited === undefined) return "wait";
  return notice.waited === digest && !auto ? "give_up" : "announce";
}

/** Waits as the client does, but no longer than `goesOn` says. */
export async function waitWhile<State>(
  wait: (state: State, options: PollOptions<State>) => Promise<State>,
  first: State,
  timeoutSeconds: number,
  goesOn: (state: State) => boolean,
): Promise<State> {
  const stop = new AbortController();
  let latest = first;
  function onWaiting(state: State) {
    latest = state;
    if (!goesOn(state)) stop.abort();
    stop.signal.throwIfAborted();
  }
  try {
    return await wait(first, { timeoutSeconds, reconnectSeconds: 60, onWaiting });
  } catch (error) {
    if (stop.signal.aborted) return latest;
    throw error;
  }
}

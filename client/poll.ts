import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@/server/protocol/limits";
import type { CallOptions } from "./transport";

export type PollOptions<State> = Pick<CallOptions, "signal" | "onRetry"> & {
  /** After this long it comes back as it stands. The default is no limit. */
  timeoutSeconds?: number;
  /** How long the server may stay away in the middle of the wait. The default is 300. */
  reconnectSeconds?: number;
  /** Called with each state that is still a wait. */
  onWaiting?: (state: State) => void;
};

type Subject<State> = {
  read(id: string, query: { wait?: number }, options: CallOptions): Promise<State>;
  isWaiting(state: State): boolean;
  waitsOnModel(state: State): boolean;
};

/** A long poll does not end when work passes from a model to a person, so a watcher asks more often. */
const WATCHING_SECONDS = 2;
const SHORTEST_POLL_MS = 100;
/** For the answer to the poll that ends at the time-out. */
const LAST_ANSWER_MS = 1000;

/** Makes a wait that outlasts restarts of the server. */
export function poller<State extends { id: string }>({ read, isWaiting, waitsOnModel }: Subject<State>) {
  return async (start: State | string, options: PollOptions<State> = {}): Promise<State> => {
    const { timeoutSeconds = Infinity, reconnectSeconds = 300, onWaiting, ...callOptions } = options;
    const deadline = Date.now() + timeoutSeconds * 1000;
    let state = typeof start === "string" ? await read(start, {}, callOptions) : start;

    while (isWaiting(state)) {
      onWaiting?.(state);
      const askedAt = Date.now();
      const secondsLeft = (deadline - askedAt) / 1000;
      if (secondsLeft <= 0) break;
      const longest = onWaiting && waitsOnModel(state) ? WATCHING_SECONDS : LIMITS.waitSeconds;
      try {
        state = await read(
          state.id,
          { wait: Math.min(longest, secondsLeft) },
          { ...callOptions, retrySeconds: reconnectSeconds, deadline: deadline + LAST_ANSWER_MS },
        );
      } catch (error) {
        if (Date.now() < deadline || options.signal?.aborted) throw error;
        break;
      }
      // A server that is shutting down answers at once; do not spin on it.
      if (isWaiting(state)) await sleep(Math.max(0, askedAt + SHORTEST_POLL_MS - Date.now()));
    }
    return state;
  };
}

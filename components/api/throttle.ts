import { useEffect, useRef, useState } from "react";
import type { Changes } from "./query-client";

/** Runs the first call at once, and later ones after a pause that grows by `stepMs` while they keep coming. */
function throttle(run: () => void, stepMs: number, longestMs = stepMs): () => void {
  let wanted = false;
  let pauseMs = 0;
  function round() {
    pauseMs = wanted ? Math.min(pauseMs + stepMs, longestMs) : 0;
    if (!wanted) return;
    wanted = false;
    setTimeout(round, pauseMs);
    run();
  }
  return () => {
    wanted = true;
    if (pauseMs === 0) round();
  };
}

/** Gathers live changes into rounds, so that a busy run floods neither the page nor the server with requests. */
export function throttleChanges(apply: (changes: Changes) => void): (changes: Changes) => void {
  const runIds = new Set<string>();
  let inbox = false;
  function flush() {
    apply({ run_ids: [...runIds], inbox });
    runIds.clear();
    inbox = false;
  }
  const schedule = throttle(flush, 150, 600);
  return (changes) => {
    for (const id of changes.run_ids) runIds.add(id);
    inbox ||= changes.inbox;
    schedule();
  };
}

/** For a query's input that a person drags, such as a scroll position: follows it at most every `ms`. */
export function useThrottled<Value>(value: Value, ms: number): Value {
  const [shown, setShown] = useState(value);
  const latest = useRef(value);
  const [schedule] = useState(() => throttle(() => setShown(latest.current), ms));
  useEffect(() => {
    if (Object.is(value, latest.current)) return;
    latest.current = value;
    schedule();
  }, [value, schedule]);
  return shown;
}

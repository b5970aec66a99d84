import { type ChangeEvent, useEffect, useRef, useState } from "react";
import { useDebounceCallback } from "usehooks-ts";

/** The props of an input that reports after a pause in typing, and follows `value` while it has no focus. */
export function useDebouncedInput(value: string, onChange: (value: string) => void, pauseMs: number) {
  const ref = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  const report = useDebounceCallback(onChange, pauseMs);
  useEffect(() => {
    if (document.activeElement !== ref.current) setTyped(value);
  }, [value]);
  useEffect(() => report.cancel, [report]);
  return {
    ref,
    value: typed,
    onChange({ target }: ChangeEvent<HTMLInputElement>) {
      setTyped(target.value);
      report(target.value);
    },
  };
}

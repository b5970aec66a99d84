import { useEffect, useId, useRef, useState } from "react";
import { useDebounceCallback } from "usehooks-ts";
import { Input } from "@/components/ui/input";

type Props = { value: string; onChange: (value: string) => void; offered: string[] };

/** Branches are too many for a menu, so it takes any name, and suggests those in the list. `onChange` must be stable. */
export function BranchFilter({ value, onChange, offered }: Props) {
  const suggestions = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  const report = useDebounceCallback(onChange, 400);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useEffect(() => report.cancel, [report]);
  return (
    <>
      <Input
        ref={input}
        aria-label="Branch"
        placeholder="Any branch"
        autoCapitalize="none"
        spellCheck={false}
        maxLength={300}
        list={suggestions}
        className="min-w-0 md:max-w-40 md:flex-2"
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          report(target.value);
        }}
      />
      <datalist id={suggestions}>
        {offered.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

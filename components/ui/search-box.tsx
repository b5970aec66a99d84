import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useDebounceCallback } from "usehooks-ts";
import { useCommands } from "@/components/shell/commands";
import { cn } from "./cn";
import { Input } from "./input";

type Props = { label: string; value: string; onChange: (value: string) => void; className?: string };

/** Reports after a pause in typing; `onChange` must be stable. `/` comes here, Enter and Esc leave. */
export function SearchBox({ label, value, onChange, className }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  const report = useDebounceCallback(onChange, 200);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useEffect(() => report.cancel, [report]);
  useCommands("Lists", [{ label, keys: "/", run: () => input.current?.select() }]);

  return (
    <div className={cn("relative", className)}>
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted" />
      <Input
        ref={input}
        type="search"
        aria-label={label}
        placeholder="Search"
        maxLength={300}
        className="pl-8"
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          report(event.target.value);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
        }}
      />
    </div>
  );
}

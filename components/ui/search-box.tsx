import { Search } from "lucide-react";
import { useCommands } from "@/components/shell/commands";
import { cn } from "./cn";
import { useDebouncedInput } from "./debounced-input";
import { Input } from "./input";

type Props = { label: string; value: string; onChange: (value: string) => void; className?: string };

/** Reports after a pause in typing; `onChange` must be stable. `/` comes here, Enter and Esc leave. */
export function SearchBox({ label, value, onChange, className }: Props) {
  const input = useDebouncedInput(value, onChange, 200);
  useCommands("Lists", [{ label, keys: "/", run: () => input.ref.current?.select() }]);

  return (
    <div className={cn("relative", className)}>
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted" />
      <Input
        {...input}
        type="search"
        aria-label={label}
        placeholder="Search"
        maxLength={300}
        className="pl-8"
        onKeyDown={(event) => {
          if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
        }}
      />
    </div>
  );
}

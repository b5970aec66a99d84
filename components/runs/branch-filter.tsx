import { useId } from "react";
import { useDebouncedInput } from "@/components/ui/debounced-input";
import { Input } from "@/components/ui/input";

type Props = { value: string; onChange: (value: string) => void; offered: string[] };

/** Branches are too many for a menu, so it takes any name, and suggests those in the list. `onChange` must be stable. */
export function BranchFilter({ value, onChange, offered }: Props) {
  const suggestions = useId();
  const input = useDebouncedInput(value, onChange, 400);
  return (
    <>
      <Input
        {...input}
        aria-label="Branch"
        placeholder="Any branch"
        autoCapitalize="none"
        spellCheck={false}
        maxLength={300}
        list={suggestions}
        className="min-w-0 md:max-w-40 md:flex-2"
      />
      <datalist id={suggestions}>
        {offered.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

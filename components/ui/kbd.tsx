import { cn } from "./cn";

const NAMES: Record<string, string> = { Enter: "↵", Escape: "Esc", ArrowDown: "↓", ArrowUp: "↑" };

function keyName(key: string): string {
  if (key === "$mod") return /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";
  return NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

/** Shows a binding such as "g i" or "$mod+k". A hint sits in a control and stays out of its name. */
export function Keys({ keys, hint }: { keys: string; hint?: boolean }) {
  const names = keys.split(/[+ ]/);
  return (
    <span aria-hidden={hint} className={cn("inline-flex gap-0.5", hint && "ml-0.5 max-md:hidden")}>
      {names.map((key) => (
        <kbd
          key={key}
          className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border border-current/25 px-1 font-normal font-sans text-[11px] leading-none"
        >
          {keyName(key)}
        </kbd>
      ))}
    </span>
  );
}

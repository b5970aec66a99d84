import { useEffect, useLayoutEffect, useRef } from "react";
import { createKeybindingsHandler } from "tinykeys";

export type Command = {
  label: string;
  /** In tinykeys' notation: "j", "g i", "$mod+k". */
  keys?: string;
  /** Holding the key runs it again. */
  repeats?: boolean;
  run: () => void;
};
export type ListedCommand = Command & { group: string };

const sources = new Set<() => ListedCommand[]>();
let onKey: (event: KeyboardEvent) => void = () => {};

/** What is particular to the page comes before these. */
const LATER_GROUPS = ["Plan", "Lists", "Anywhere", "Account"];

/** What can be done right now. The keys, the palette and the help all read this list. */
export function listCommands(): ListedCommand[] {
  const all = [...sources].flatMap((source) => source());
  return all.sort((left, right) => LATER_GROUPS.indexOf(left.group) - LATER_GROUPS.indexOf(right.group));
}

const OWNS_KEYS = "input, textarea, select, [contenteditable=true]";

function leavesAlone(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || event.isComposing) return true;
  if (document.querySelector("[role=dialog], [role=menu]")) return true;
  if (event.metaKey || event.ctrlKey || !(event.target instanceof Element)) return false;
  return (
    event.target.closest(event.key === "Enter" ? `${OWNS_KEYS}, a, button, summary` : OWNS_KEYS) !== null
  );
}

function rebind() {
  // Sequences go first, so that the "r" of "g r" does not also count alone.
  const bindings = listCommands()
    .flatMap((command) => command.keys ?? [])
    .sort((left, right) => Number(right.includes(" ")) - Number(left.includes(" ")));
  const handlerOf = (keys: string) => (event: KeyboardEvent) => {
    const command = listCommands().findLast((candidate) => candidate.keys === keys);
    if (!command || event.defaultPrevented || (event.repeat && !command.repeats)) return;
    event.preventDefault();
    command.run();
  };
  // Whether "?" or "/" needs Shift depends on the keyboard's layout.
  const spellings = (keys: string) => (/^\W$/.test(keys) ? [keys, `Shift+${keys}`] : [keys]);
  const entries = bindings.flatMap((keys) => spellings(keys).map((spelling) => [spelling, handlerOf(keys)]));
  onKey = createKeybindingsHandler(Object.fromEntries(entries));
}

/** Offers commands while the component is mounted. Falsy entries are skipped. */
export function useCommands(group: string, commands: (Command | false | null | undefined)[]) {
  const listed = commands.flatMap((command) => (command ? { ...command, group } : []));
  const latest = useRef(listed);
  const bindings = listed.map((command) => command.keys).join();
  useLayoutEffect(() => {
    latest.current = listed;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the keys are bound again when they change.
  useLayoutEffect(() => {
    const source = () => latest.current;
    sources.add(source);
    rebind();
    return () => {
      sources.delete(source);
      rebind();
    };
  }, [bindings]);
}

export function useCommandKeys() {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => leavesAlone(event) || onKey(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

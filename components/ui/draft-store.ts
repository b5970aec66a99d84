import { useMemo, useSyncExternalStore } from "react";
import { toast } from "./toast";

const PREFIX = "countersign:draft:";
const listeners = new Set<() => void>();
/** What the browser had no room for. It lasts until the tab closes. */
const unsaved = new Map<string, string>();

export function draftKey(personId: string, runId: string, part: string): string {
  return `${PREFIX}${personId}:${runId}:${part}`;
}

function read(key: string): string | null {
  return unsaved.get(key) ?? localStorage.getItem(key);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  window.addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener("storage", listener);
  };
}

export function readStored<Value>(key: string): Value | null {
  return JSON.parse(read(key) ?? "null");
}

export function store(key: string, value: unknown) {
  unsaved.delete(key);
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    unsaved.set(key, JSON.stringify(value));
    toast.error("The browser has no room for this draft. It will be lost if you reload.", { id: "no-room" });
  }
  for (const listener of listeners) listener();
}

export function useStored<Value>(key: string): Value | null {
  const text = useSyncExternalStore(subscribe, () => read(key));
  return useMemo(() => JSON.parse(text ?? "null"), [text]);
}

/** Drafts quote plans, and the next person at this browser may have no right to read those. */
export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  // Unsaved settings are kept there.
  sessionStorage.clear();
}

import { useEffect, useRef, useState } from "react";
import { fileAround } from "./file";

/** How long a jump's own scrolling, and the settling after it, goes on. */
const SETTLING_MS = 400;

/** The file that the keys act on: the one at the top of the screen, or the one last jumped to or touched. */
export function useCurrentFile(jumpedTo: string | undefined) {
  const list = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState<string>();
  const chosenAt = useRef(-SETTLING_MS);
  const choose = (path: string | undefined) => {
    if (path === undefined) return;
    chosenAt.current = performance.now();
    setCurrent(path);
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a jump chooses here.
  useEffect(() => choose(jumpedTo), [jumpedTo]);

  useEffect(() => {
    const onScroll = ({ target }: Event) => {
      if (!(target instanceof Element) || !target.contains(list.current)) return;
      if (performance.now() - chosenAt.current < SETTLING_MS) return;
      const files = [...(list.current?.querySelectorAll<HTMLElement>("[data-file]") ?? [])];
      const covered = files[0] ? Number.parseFloat(getComputedStyle(files[0]).scrollMarginTop) : 0;
      const edge = target.getBoundingClientRect().top + covered + 24;
      const top = files.find((file) => file.getBoundingClientRect().bottom > edge);
      if (top) setCurrent(top.dataset.file);
    };
    document.addEventListener("scroll", onScroll, { capture: true, passive: true });
    return () => document.removeEventListener("scroll", onScroll, { capture: true });
  }, []);

  const touch = ({ target }: { target: EventTarget }) => choose(fileAround(target));
  return { current, listProps: { ref: list, onFocus: touch, onPointerDown: touch } };
}

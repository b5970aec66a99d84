import { type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useResizeObserver } from "usehooks-ts";
import { useIsPhone } from "@/components/ui/layout";

/** Firefox lays out nothing taller than 17 million pixels. A longer list scrolls proportionally faster. */
const TALLEST = 8_000_000;
const SPARE_ROWS = 8;
const REST_MS = 150;

/** `top` is where the screen starts in the whole list; `offset` is where row `first` goes in the scrolled element. */
export function measure(count: number, rowHeight: number, view: number, scrolled: number) {
  const full = count * rowHeight;
  const height = Math.min(full, TALLEST);
  const speed = full > height ? (full - view) / (height - view) : 1;
  const scrollTop = Math.min(scrolled, Math.max(height - view, 0));
  const top = scrollTop * speed;
  const topRow = Math.floor(top / rowHeight);
  const pageRows = Math.max(Math.floor(view / rowHeight), 1);
  const first = Math.max(topRow - SPARE_ROWS, 0);
  const end = Math.min(topRow + pageRows + SPARE_ROWS, count);
  return { height, speed, top, topRow, pageRows, first, end, offset: scrollTop + first * rowHeight - top };
}

/**
 * A row that comes into view takes over the slot, and so the elements, of one that has left. The slots keep the
 * order in which `rested` was the first row, since moving an element costs nearly as much as making one.
 */
export function inSlots(rows: number[], slots: number, rested: number) {
  const position = (row: number) => (((row - rested) % slots) + slots) % slots;
  return rows
    .toSorted((one, other) => position(one) - position(other))
    .map((row) => ({ row, slot: row % slots }));
}

export type RowWindow = ReturnType<typeof useRowWindow>;

/** Which of `count` rows of one height are on screen, by arithmetic alone: no cost grows with `count`. */
export function useRowWindow(count: number) {
  const rowHeight = useIsPhone() ? 44 : 32;
  const ref = useRef<HTMLDivElement>(null);
  const { height: view = 640 } = useResizeObserver({ ref: ref as RefObject<HTMLDivElement> });
  const [scrolled, setScrolled] = useState(0);

  const { height, speed, top, topRow, pageRows, first, end, offset } = measure(
    count,
    rowHeight,
    view,
    scrolled,
  );

  // At rest, the elements are put in the order in which they are seen, for screen readers.
  const [rested, setRested] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setRested(first), REST_MS);
    return () => clearTimeout(timer);
  }, [first]);
  const rows = Array.from({ length: Math.max(end - first, 0) }, (_, index) => first + index);

  const scrollTo = (pixel: number) => {
    if (!ref.current) return;
    ref.current.scrollTop = pixel / speed;
    setScrolled(ref.current.scrollTop);
  };
  const isInView = (row: number) => row * rowHeight >= top - 1 && (row + 1) * rowHeight <= top + view + 1;
  return {
    count,
    topRow,
    pageRows,
    isInView,
    rows,
    /** 1 while scrolling down, -1 while scrolling up, 0 at rest. */
    direction: Math.sign(first - rested),
    slots: inSlots(rows, pageRows + 2 * SPARE_ROWS, rested),
    topOf: (row: number) => offset + (row - first) * rowHeight,
    // In the frame that scrolled, so that a step is painted once.
    scroller: { ref, onScroll: () => flushSync(() => setScrolled(ref.current?.scrollTop ?? 0)) },
    spacer: { height },
    /** Scrolls the least for a near row, and puts a far one in the middle. */
    bringIntoView(row: number) {
      if (isInView(row)) return;
      const pixel = row * rowHeight;
      if (row < topRow - 2 || row > topRow + pageRows + 2) scrollTo(pixel - (view - rowHeight) / 2);
      else scrollTo(pixel < top ? pixel : pixel + rowHeight - view);
    },
    scrollByRows: (rows: number) => scrollTo(top + rows * rowHeight),
  };
}

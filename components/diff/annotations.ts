import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import type { Side } from "./sections";

/** A line of a file, in its version before the change or after it. */
export type Spot = { side: Side; line: number };

/** What a file's diff adds to its lines. */
export type Annotations = {
  /** Whether a comment can name this line. */
  holds: (spot: Spot) => boolean;
  isMarked: (spot: Spot) => boolean;
  below: (spot: Spot) => ReactNode;
  /** It is drawn however far away it is. */
  wanted?: Spot;
  /** The one line that Tab stops at. The arrows lead to the others. */
  tabStop?: string;
  onPick?: (spot: Spot, extend: boolean) => void;
};

export const spotName = ({ side, line }: Spot) => `${side}:${line}`;

export function spotAround(node: Node | null): Spot | undefined {
  const element = node instanceof Element ? node : node?.parentElement;
  const [side, line] = element?.closest<HTMLElement>("[data-spot]")?.dataset.spot?.split(":") ?? [];
  return side ? { side: side as Side, line: Number(line) } : undefined;
}

/** One pair of listeners for all the lines of a diff. */
export function pickingHandlers({ onPick }: Annotations) {
  return {
    onClick({ target, shiftKey }: MouseEvent) {
      const spot = spotAround(target as Element);
      // A finger cannot aim at a number, so the whole line takes its tap.
      const tapped = matchMedia("(pointer: coarse)").matches && getSelection()?.isCollapsed;
      if (spot && (tapped || (target as Element).closest("button"))) onPick?.(spot, shiftKey);
    },
    onKeyDown(event: KeyboardEvent) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-spot] > button")];
      const at = buttons.indexOf(event.target as HTMLElement);
      if (at < 0) return;
      event.preventDefault();
      buttons[at + step]?.focus();
    },
  };
}

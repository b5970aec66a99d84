import type { ReactNode } from "react";
import { useInView } from "react-intersection-observer";

type Props = { now: boolean; height: number; children: () => ReactNode };

/** Holds a place of about `height` until the reader comes near, then stays. */
export function WhenNear({ now, height, children }: Props) {
  const { ref, inView } = useInView({ triggerOnce: true, scrollMargin: "1500px" });
  const shown = now || inView;
  return (
    <div ref={ref} style={shown ? undefined : { height }}>
      {shown && children()}
    </div>
  );
}

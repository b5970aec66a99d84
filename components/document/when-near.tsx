import { type ReactNode, useDeferredValue } from "react";
import { useInView } from "react-intersection-observer";

type Props = {
  now: boolean;
  height: number;
  /** It goes again once the reader is far, and holds the place that it had. */
  leaves?: boolean;
  children: () => ReactNode;
};

/** Holds a place of about `height` until the reader comes near. */
export function WhenNear({ now, height, leaves, children }: Props) {
  const { ref, inView, entry } = useInView({ triggerOnce: !leaves, scrollMargin: "1500px" });
  // Deferred, so that it is drawn in slices between the frames of a scroll.
  const shown = useDeferredValue(inView) || now;
  return (
    <div ref={ref} style={shown ? undefined : { height: entry?.boundingClientRect.height ?? height }}>
      {shown && children()}
    </div>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useTheme } from "next-themes";
import { useState } from "react";
import { useInView } from "react-intersection-observer";
import { IMMUTABLE } from "@/components/api/trpc";
import { cn } from "@/components/ui/cn";
import { headline } from "@/server/protocol/text";
import { lazyWorker } from "./background";
import type { Draw } from "./diagram-worker";

const LONGEST_SOURCE = 10_000;

// A worker of its own: a diagram that takes for ever holds up no plan.
const inWorker = lazyWorker<Draw>(() => new Worker(new URL("./diagram-worker.ts", import.meta.url)));

/** Shown as an image, in which a browser runs no script and loads nothing. The source stays below it. */
export function Diagram({ source }: { source: string }) {
  const dark = useTheme().resolvedTheme === "dark";
  const [zoomed, setZoomed] = useState(false);
  const { ref, inView } = useInView({ triggerOnce: true, scrollMargin: "600px" });
  const picture = useQuery({
    queryKey: [["diagram"], {}, source, dark],
    queryFn: async () => {
      if (source.length > LONGEST_SOURCE) throw new Error("It is too large.");
      return inWorker((draw) => draw(source, dark));
    },
    enabled: inView,
    retry: false,
    ...IMMUTABLE,
  });

  return (
    <div ref={ref} className="select-none overflow-x-auto border-b bg-canvas p-3 text-muted text-xs">
      {picture.data ? (
        <button
          type="button"
          aria-pressed={zoomed}
          onClick={() => setZoomed(!zoomed)}
          className={cn("mx-auto block", zoomed ? "cursor-zoom-out" : "cursor-zoom-in")}
        >
          {/* biome-ignore lint/performance/noImgElement: it is drawn in the browser. */}
          <img
            src={picture.data.url}
            width={picture.data.width}
            alt="Diagram of the source below"
            className={zoomed ? "max-w-none" : undefined}
          />
        </button>
      ) : picture.error ? (
        `This diagram could not be drawn. ${headline(picture.error.message)}`
      ) : (
        "Drawing the diagram…"
      )}
    </div>
  );
}

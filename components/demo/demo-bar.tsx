import { Compass, Drama, Pause, Play, RotateCcw, StepForward } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useEffect } from "react";
import { isSharedPage } from "@/components/api/shared-link";
import { Badge } from "@/components/ui/badge";
import { Button, type ButtonProps } from "@/components/ui/button";
import type { DemoStatus } from "./status";
import { Tour, useTour } from "./tour";
import { type Demo, useDemo } from "./use-demo";

/** Makes room above a page that fills the screen. */
const ABOVE_THE_PAGE = "[&~.h-dvh]:min-h-0 [body:has(>&)]:flex [body:has(>&)]:h-dvh [body:has(>&)]:flex-col";
const ROW = "flex min-h-9 items-center gap-2 border-b bg-panel pr-2 pl-4 text-xs";

export function DemoBar() {
  const demo = useDemo();
  return (
    <aside aria-label="Demo" className={`shrink-0 ${ABOVE_THE_PAGE}`}>
      {demo.status && !demo.stopped && !isSharedPage() ? (
        <Controls demo={demo} status={demo.status} />
      ) : (
        <div className={ROW}>
          <Label />
          {demo.stopped && <span role="alert">The demo has stopped.</span>}
        </div>
      )}
    </aside>
  );
}

function Label() {
  return (
    <>
      <Badge tone="warning" icon={Drama}>
        Demo: scripted models
      </Badge>
      <span className="shrink-0 text-muted max-lg:hidden">
        The work is made up, and so is Adam, whom you play.
      </span>
    </>
  );
}

function Control({ children, ...props }: ButtonProps) {
  return (
    <Button variant="ghost" size="sm" {...props} className="max-md:w-11">
      <span className="max-md:sr-only">{children}</span>
    </Button>
  );
}

function Controls({ demo, status }: { demo: Demo; status: DemoStatus }) {
  const { mutate, isPending, variables } = demo.order;
  const { state, said, places } = status;
  const tour = useTour(demo, status);
  const doing = isPending ? variables?.action : null;
  const finished = state === "finished";

  // Playback starts only once someone opens the tree.
  const shouldStart = usePathname() === places.tree && state === "ready";
  useEffect(() => {
    if (shouldStart) mutate({ action: "play" });
  }, [shouldStart, mutate]);

  return (
    <>
      <div className={ROW}>
        <Label />
        <div className="ml-auto flex min-w-0 items-center md:gap-1">
          <Link
            href={places.tree ?? "/runs"}
            className="mr-1 truncate text-muted hover:underline max-md:hidden"
          >
            {state === "ready" ? "Watch the agents build" : `${state === "paused" ? "Paused. " : ""}${said}`}
          </Link>
          <Control
            icon={state === "playing" ? Pause : Play}
            disabled={finished}
            onClick={() => mutate({ action: state === "playing" ? "pause" : "play" })}
          >
            {state === "playing" ? "Pause" : "Play"}
          </Control>
          <Control icon={StepForward} disabled={finished} onClick={() => mutate({ action: "step" })}>
            Step
          </Control>
          <Control icon={RotateCcw} busy={doing === "reset"} onClick={() => mutate({ action: "reset" })}>
            Reset
          </Control>
          <Control
            icon={Compass}
            aria-pressed={tour.place !== null}
            onClick={tour.place === null ? tour.open : tour.close}
          >
            Tour
          </Control>
        </div>
      </div>
      <Tour tour={tour} busy={doing === "reach"} />
    </>
  );
}

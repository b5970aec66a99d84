import { ArrowLeft, ArrowRight, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useSessionStorage } from "usehooks-ts";
import { Button, IconButton } from "@/components/ui/button";
import { toast } from "@/components/ui/toast";
import type { DemoStatus, Place } from "./status";
import { STOPS } from "./tour-stops";
import type { Demo } from "./use-demo";

const WELCOME = {
  title: "Countersign is a gate for AI agents' work",
  text: "A plan or a result moves on only with a second signature: from a model of another family, or from a person. This is the real product, on the made-up work of an online shop.",
};

/** `place` counts from 1. It is 0 at the welcome, and null while the tour is closed. */
export function useTour({ order }: Demo, status: DemoStatus) {
  const router = useRouter();
  const [place, setPlace] = useSessionStorage<number | null>(`tour of ${status.stage}`, 0);

  function show(next: number, { places }: DemoStatus) {
    setPlace(next);
    const stop = STOPS[next - 1];
    if (!stop) return;
    const path = stop.at.startsWith("/") ? stop.at : places[stop.at as Place];
    if (!path) toast.error("You changed the story, so this has not happened. Go on, or reset the demo.");
    const address = new URL(path ?? places.tree ?? "/", location.origin);
    for (const [name, value] of Object.entries(stop.query ?? {})) address.searchParams.set(name, value);
    // For a visitor who comes late, the refused report is in the past.
    if (stop.at === "caught" && places.revised) address.searchParams.set("part", "history");
    router.push(address.pathname + address.search);
  }

  function goTo(next: number) {
    const first = STOPS[next - 1]?.order;
    if (first) order.mutate(first, { onSuccess: (answer) => show(next, answer) });
    else show(next, status);
  }
  return { place, goTo, open: () => setPlace(0), close: () => setPlace(null) };
}

/** A strip above the page, so that it never covers what it talks about. */
export function Tour({ tour, busy }: { tour: ReturnType<typeof useTour>; busy: boolean }) {
  const { place, goTo, close } = tour;
  if (place === null) return null;
  const { title, text } = STOPS[place - 1] ?? WELCOME;
  const isLast = place === STOPS.length;
  return (
    <section
      aria-label="Tour"
      className="flex flex-wrap items-center gap-x-6 gap-y-1 border-b bg-accent-soft py-2 pr-2 pl-4"
    >
      <div aria-live="polite" className="min-w-0 flex-1 basis-80">
        <h2 className="font-medium md:text-base">{title}</h2>
        <p className="max-w-5xl max-md:text-xs">{text}</p>
      </div>
      <div className="ml-auto flex items-center gap-1">
        {place > 0 && <span className="mr-1 text-xs tabular-nums">{`${place} of ${STOPS.length}`}</span>}
        {place > 1 && <IconButton icon={ArrowLeft} label="Previous stop" onClick={() => goTo(place - 1)} />}
        <Button
          variant="primary"
          icon={isLast ? undefined : ArrowRight}
          busy={busy}
          onClick={() => (isLast ? close() : goTo(place + 1))}
        >
          {place === 0 ? "Take the five-minute tour" : isLast ? "Finish" : "Next"}
        </Button>
        <IconButton icon={X} label="Close the tour" onClick={close} />
      </div>
    </section>
  );
}

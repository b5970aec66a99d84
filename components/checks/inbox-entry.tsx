import { useQuery } from "@tanstack/react-query";
import { EyeOff } from "lucide-react";
import Link from "next/link";
import { useTRPC } from "@/components/api/trpc";
import { waitingText } from "./waiting-text";

/** For the foot of the inbox. It is in no count and sounds no alarm, because nothing waits for it. */
export function SpotChecksEntry() {
  const { data } = useQuery(
    useTRPC().insights.countChecks.queryOptions(undefined, { refetchInterval: 60_000 }),
  );
  if (!data?.open) return null;
  return (
    <Link
      href="/checks"
      className="flex h-11 shrink-0 items-center gap-2 border-t px-4 text-muted -outline-offset-2 hover:bg-hover hover:text-ink md:h-9"
    >
      <EyeOff aria-hidden className="size-3.5" />
      <span className="flex-1">Spot checks, when you have time</span>
      <span className="text-xs tabular-nums">{waitingText(data.open)}</span>
    </Link>
  );
}

import Link from "next/link";
import type { ReactNode } from "react";
import { useMe } from "@/components/shell/session";
import { buttonStyle } from "@/components/ui/button";

type Props = { id: string; look: Parameters<typeof buttonStyle>[0]; children: ReactNode };

/** Leads to another run's review. A read-only link opens no other run, so its holder gets none. */
export function OtherRunLink({ id, look, children }: Props) {
  if (useMe().projects.length === 0) return null;
  return (
    <Link href={`/runs/${id}?tab=review`} className={buttonStyle(look)}>
      {children}
    </Link>
  );
}

import Link from "next/link";
import type { ReactNode } from "react";
import { useMe } from "@/components/shell/session";
import { buttonStyle } from "@/components/ui/button";

type Props = { id: string; tab?: string; look: Parameters<typeof buttonStyle>[0]; children: ReactNode };

/** Leads to another run's review, or its work. A read-only link opens no other run, so its holder gets none. */
export function OtherRunLink({ id, tab = "review", look, children }: Props) {
  if (useMe().projects.length === 0) return null;
  return (
    <Link href={`/runs/${id}?tab=${tab}`} className={buttonStyle(look)}>
      {children}
    </Link>
  );
}

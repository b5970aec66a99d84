import type { ReactNode } from "react";
import { Logo } from "@/components/ui/logo";

/** The frame of the pages outside the shell. */
export function StandalonePage({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-sm flex-col gap-5 px-6 pt-[16vh] pb-10">
      <title>{`${title} · Countersign`}</title>
      <div className="flex items-center gap-2 font-medium text-base tracking-tight">
        <Logo className="size-7" /> Countersign
      </div>
      <div className="mt-3">
        <h1 className="font-medium text-xl tracking-tight">{title}</h1>
        {lead && <p className="wrap-anywhere mt-1 text-muted">{lead}</p>}
      </div>
      {children}
    </main>
  );
}

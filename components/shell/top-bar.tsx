import { Search, WifiOff } from "lucide-react";
import Link from "next/link";
import { usePathname, useRouter } from "next/navigation";
import { useState } from "react";
import { useLiveUpdates } from "@/components/api/live";
import { Button, buttonStyle } from "@/components/ui/button";
import { Logo } from "@/components/ui/logo";
import { Notice } from "@/components/ui/notice";
import { Count } from "@/components/ui/tabs";
import { AccountMenu } from "./account-menu";
import { useCommands } from "./commands";
import { Help } from "./help";
import { DESTINATIONS } from "./navigation";
import { useInboxCount } from "./page-title";
import { Palette } from "./palette";

export function TopBar() {
  const router = useRouter();
  const section = usePathname().split("/")[1];
  const count = useInboxCount();
  const { lost } = useLiveUpdates();
  const [open, setOpen] = useState<"palette" | "help" | null>(null);
  useCommands("Anywhere", [
    ...DESTINATIONS.map(({ href, label, keys }) => ({
      label: `Go to ${label}`,
      keys,
      run: () => router.push(href),
    })),
    { label: "Search and commands", keys: "$mod+k", run: () => setOpen("palette") },
    { label: "Keyboard shortcuts", keys: "?", run: () => setOpen("help") },
  ]);

  return (
    <header className="shrink-0">
      <div className="flex h-12 items-center gap-1 border-b bg-panel px-1 md:h-11 md:pr-3 md:pl-4">
        <a href="#main" className={buttonStyle({ className: "fixed -top-20 left-2 z-50 focus:top-1.5" })}>
          Skip to content
        </a>
        <span className="mr-4 flex items-center gap-2 font-medium tracking-tight max-md:hidden">
          <Logo className="size-5" />
          Countersign
        </span>
        <nav aria-label="Main" className="flex min-w-0 gap-0.5 max-md:overflow-x-auto">
          {DESTINATIONS.map(({ href, label, icon: Icon }) => (
            <Link
              key={href}
              href={href}
              aria-current={href.split("/")[1] === section ? "page" : undefined}
              className={buttonStyle({
                variant: "ghost",
                className: "h-7 px-2 md:px-2.5 aria-[current]:text-ink md:aria-[current]:bg-line/70",
              })}
            >
              <Icon aria-hidden className="size-3.5 max-md:hidden" />
              {label}
              {href === "/" && (
                <Count
                  value={count?.open}
                  className={`text-white ${count?.alarms ? "bg-danger-solid" : "bg-accent-solid"}`}
                />
              )}
            </Link>
          ))}
        </nav>
        <Button
          variant="ghost"
          icon={Search}
          keys="$mod+k"
          className="ml-auto h-7 px-2 font-normal max-md:w-11 md:mr-1 md:border md:bg-canvas"
          onClick={() => setOpen("palette")}
        >
          <span className="max-lg:sr-only lg:pr-8">Search and commands</span>
        </Button>
        <AccountMenu onHelp={() => setOpen("help")} />
      </div>
      {lost && (
        <Notice
          role="alert"
          tone="warning"
          icon={WifiOff}
          title="Connection lost."
          className="rounded-none border-b px-4 py-1.5"
        >
          What you see may be out of date. Reconnecting…
        </Notice>
      )}
      {open === "palette" && <Palette onClose={() => setOpen(null)} />}
      {open === "help" && <Help onClose={() => setOpen(null)} />}
    </header>
  );
}

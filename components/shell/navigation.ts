import { ChartNoAxesColumn, Inbox, ListChecks, type LucideIcon, Settings } from "lucide-react";

export type Destination = { href: string; label: string; icon: LucideIcon; keys: string };

/** A line here adds a page to the top bar, the palette and the keys. */
export const DESTINATIONS: Destination[] = [
  { href: "/", label: "Inbox", icon: Inbox, keys: "g i" },
  { href: "/runs", label: "Runs", icon: ListChecks, keys: "g r" },
  { href: "/insights", label: "Insights", icon: ChartNoAxesColumn, keys: "g n" },
  { href: "/settings", label: "Settings", icon: Settings, keys: "g s" },
];

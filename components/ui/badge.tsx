import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "./cn";

export const TONE_TEXT = {
  neutral: "text-muted",
  accent: "text-accent",
  success: "text-success",
  warning: "text-warning",
  danger: "text-danger",
};
export type Tone = keyof typeof TONE_TEXT;

export const TONE_FILL: Record<Tone, string> = {
  neutral: "bg-hover",
  accent: "bg-accent-soft",
  success: "bg-success-soft",
  warning: "bg-warning-soft",
  danger: "bg-danger-soft",
};

/** A state is never colour alone: it has an icon and a word. */
export type StatusLook = { tone: Tone; icon: LucideIcon; label: string };

type BadgeProps = { tone?: Tone; icon?: LucideIcon; title?: string; className?: string; children: ReactNode };

export function Badge({ tone = "neutral", icon: Icon, title, className, children }: BadgeProps) {
  return (
    <span
      title={title}
      className={cn(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs",
        TONE_FILL[tone],
        TONE_TEXT[tone],
        className,
      )}
    >
      {Icon && <Icon aria-hidden className="size-3" />}
      {children}
    </span>
  );
}

export function StatusBadge({ label, ...look }: StatusLook) {
  return <Badge {...look}>{label}</Badge>;
}

/** The quiet form, for rows. */
export function Status({ tone, icon: Icon, label, className }: StatusLook & { className?: string }) {
  return (
    <span className={cn("inline-flex min-w-0 items-center gap-1.5", className)}>
      <Icon aria-hidden className={cn("size-3.5 shrink-0", TONE_TEXT[tone])} />
      <span className="truncate">{label}</span>
    </span>
  );
}

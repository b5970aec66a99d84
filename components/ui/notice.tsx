import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "@/components/api/errors";
import { TONE_FILL, TONE_TEXT, type Tone } from "./badge";
import { cn } from "./cn";

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

type Props = {
  tone?: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  action?: ReactNode;
  role?: "alert" | "status";
  className?: string;
  children?: ReactNode;
};

export function Notice({ tone = "neutral", icon, title, action, role, className, children }: Props) {
  const Icon = icon ?? ICONS[tone];
  return (
    <div
      role={role}
      className={cn("flex flex-wrap items-center gap-2 rounded-md px-3 py-2", TONE_FILL[tone], className)}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2">
        <Icon aria-hidden className={cn("mt-0.75 size-3.5 shrink-0", TONE_TEXT[tone])} />
        <div className="wrap-anywhere min-w-0">
          {title && <strong className={cn("mr-2", TONE_TEXT[tone])}>{title} </strong>}
          {children}
        </div>
      </div>
      {action}
    </div>
  );
}

/** A failed call's cause, or nothing. */
export function ErrorNotice({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Notice tone="danger" role="alert">
      {messageOf(error)}
    </Notice>
  );
}

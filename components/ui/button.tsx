import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { cn } from "./cn";
import { Keys } from "./kbd";

const VARIANTS = {
  primary: "bg-accent-solid text-white hover:brightness-95",
  danger: "bg-danger-solid text-white hover:brightness-95",
  secondary: "border border-line-strong bg-raised hover:bg-hover",
  ghost: "text-muted hover:bg-hover hover:text-ink aria-pressed:bg-hover aria-pressed:text-ink",
};
const SIZES = { sm: "h-6 px-2 text-xs", md: "h-8 px-3", lg: "h-9 px-4" };

type Look = { variant?: keyof typeof VARIANTS; size?: keyof typeof SIZES; className?: string };

/** For links that look like buttons. */
export function buttonStyle({ variant = "secondary", size = "md", className }: Look = {}) {
  return cn(
    "inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium disabled:opacity-50 max-md:min-h-11",
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

export type ButtonProps = ComponentProps<"button"> &
  Look & {
    icon?: LucideIcon;
    busy?: boolean /** A shortcut to show, such as "$mod+Enter". */;
    keys?: string;
  };

export function Button({ variant, size, className, icon, busy, keys, children, ...props }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      {...props}
      disabled={props.disabled || busy}
      className={buttonStyle({ variant, size, className })}
    >
      {Icon && <Icon aria-hidden className={cn("size-3.5 shrink-0", busy && "animate-spin")} />}
      {children}
      {keys && <Keys keys={keys} hint />}
    </button>
  );
}

export function IconButton({
  label,
  className,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      title={label}
      {...props}
      className={cn("aspect-square px-0", className)}
    />
  );
}

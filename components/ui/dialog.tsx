import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { IconButton } from "./button";
import { cn } from "./cn";

type Props = {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** No heading or padding, for content that brings its own. */
  bare?: boolean;
  className?: string;
  children: ReactNode;
};

/** Open while mounted; a sheet on phones. Focus starts on its first field. */
export function Dialog({ title, description, onClose, bare, className, children }: Props) {
  const content = useRef<HTMLDivElement>(null);
  const [opener] = useState(() => document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 flex items-end justify-center bg-black/40 md:items-start md:px-6 md:pt-[10vh] dark:bg-black/60">
          <Radix.Content
            ref={content}
            {...(!description && { "aria-describedby": undefined })}
            onOpenAutoFocus={(event) => {
              event.preventDefault();
              (
                content.current?.querySelector<HTMLElement>("input, textarea, select") ?? content.current
              )?.focus();
            }}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              // Whatever took the focus meanwhile, such as the next review, keeps it.
              if (document.activeElement === document.body && opener instanceof HTMLElement)
                opener.focus({ preventScroll: true });
            }}
            className={cn(
              "flex max-h-[92dvh] w-full flex-col overflow-y-auto rounded-t-xl border bg-raised shadow-float outline-none md:max-h-[82vh] md:max-w-lg md:rounded-xl",
              !bare && "gap-4 p-4 md:p-5",
              className,
            )}
          >
            <div className={bare ? "sr-only" : "flex items-start justify-between gap-4"}>
              <div className="min-w-0">
                <Radix.Title className="wrap-anywhere font-medium text-base">{title}</Radix.Title>
                {description && (
                  <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>
                )}
              </div>
              {!bare && <IconButton icon={X} label="Close" className="-mt-1 -mr-2" onClick={onClose} />}
            </div>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="flex shrink-0 justify-end gap-2 max-md:*:flex-1">{children}</div>;
}

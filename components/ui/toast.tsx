import { Toaster } from "sonner";

export { toast } from "sonner";

/** At the top, clear of the decision bar. */
export function Toasts() {
  return (
    <Toaster
      position="top-center"
      offset={6}
      visibleToasts={2}
      toastOptions={{
        unstyled: true,
        classNames: {
          toast:
            "flex w-full items-center gap-2 rounded-lg border bg-raised px-3 py-2 font-sans text-sm text-ink shadow-float",
          content: "min-w-0 flex-1",
          title: "font-medium",
          description: "truncate text-muted",
          actionButton: "shrink-0 rounded px-1 font-medium text-accent",
          success: "[&_svg]:text-success",
          error: "[&_svg]:text-danger",
        },
      }}
    />
  );
}

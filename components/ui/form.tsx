import type { ComponentProps } from "react";
import { cn } from "./cn";

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & {
  /** `field` reads a named control's text. */
  onSubmit: (field: (name: string) => string) => void;
};

/** A form that keeps what was typed after a failure, and that Ctrl+Enter sends from any field. */
export function Form({ onSubmit, className, ...props }: FormProps) {
  return (
    <form
      // Sent before the page's script has loaded, a GET would put a password in the address.
      method="post"
      {...props}
      className={cn("flex flex-col gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
        event.preventDefault();
        event.stopPropagation();
        // A click, unlike requestSubmit, does nothing while the button is disabled.
        if (!event.repeat) event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
      }}
    />
  );
}

import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { useCopyToClipboard, useTimeout } from "usehooks-ts";
import { IconButton } from "./button";
import { toast } from "./toast";

export function CopyButton({ text, label }: { text: string | (() => string); label: string }) {
  const [, copy] = useCopyToClipboard();
  const [copied, setCopied] = useState(false);
  useTimeout(() => setCopied(false), copied ? 1500 : null);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={async () => {
        if (await copy(typeof text === "string" ? text : text())) setCopied(true);
        else toast.error("The browser refused to copy. Select the text instead.");
      }}
    />
  );
}

/** A command, key or link to take elsewhere. */
export function CopyableCommand({ text, label = "Copy the command" }: { text: string; label?: string }) {
  return (
    <div className="flex items-center gap-2 rounded-md border bg-panel py-0.5 pr-0.5 pl-3">
      <code className="wrap-anywhere min-w-0 flex-1 select-all py-1 font-mono text-xs">{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}

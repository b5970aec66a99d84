import type { ReactNode } from "react";
import { reveal } from "@/components/document/reveal";
import { Notice } from "@/components/ui/notice";
import type { ItemReason } from "@/server/protocol/run/records";
import { reasonLook } from "./looks";

const LONGEST_INLINE = 400;

type Props = { reason: ItemReason; detail: string; alarm: boolean; action?: ReactNode };

/** Why a run or a task needs a person. */
export function AttentionNotice({ reason, detail, alarm, action }: Props) {
  const { label, ...look } = reasonLook({ reason, alarm });
  return (
    <Notice {...look} title={label} action={action} className="mt-1.5">
      {detail.length > LONGEST_INLINE ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the keys.
        <p tabIndex={0} className="max-h-24 overflow-y-auto whitespace-pre-line">
          {reveal(detail)}
        </p>
      ) : (
        reveal(detail)
      )}
    </Notice>
  );
}

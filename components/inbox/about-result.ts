import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import { parseTraceId, ROOT } from "@/server/protocol/ids";
import { TraceBound } from "@/server/protocol/trace/records";

/** An item on the root is about its result, unless its children have reached a limit. */
export function isAboutResult(item: InboxItem | undefined): boolean {
  return parseTraceId(item?.trace_id ?? "")?.number === ROOT && !TraceBound.safeParse(item?.reason).success;
}

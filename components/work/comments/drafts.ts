import { useMemo } from "react";
import { withDraft } from "@/components/comments/drafts";
import { useMe } from "@/components/shell/session";
import { draftKey, readStored, store, useStored } from "@/components/ui/draft-store";
import type { LineComment, NewLineComment } from "@/server/protocol/work/place";

/** It belongs to the attempt, and the version of the file, that it was written on. At most one is `open` for typing. */
export type LineDraft = LineComment & { id: string; attempt: number; version: string; open?: boolean };

const NONE: LineDraft[] = [];

function draftActions(listKey: string, typedKey: string) {
  const all = () => readStored<LineDraft[]>(listKey) ?? NONE;
  const keep = (drafts: LineDraft[]) => store(listKey, drafts.length > 0 ? drafts : null);
  function close(text: string | null) {
    const closed = (draft: LineDraft) => ({ ...draft, open: false, text: (text ?? draft.text).trim() });
    keep(all().flatMap((draft) => (draft.open ? [closed(draft)].filter(({ text }) => text) : draft)));
    store(typedKey, null);
  }
  const save = () => close(readStored<string>(typedKey));
  const put = (draft: LineDraft) => keep(withDraft(all(), draft));
  return {
    /** What is being typed is kept apart from the list, so that a key redraws no diff. */
    typedKey,
    opened: () => all().find(({ open }) => open),
    put,
    /** Opens a draft. What was typed into another is saved. */
    open(draft: LineDraft) {
      save();
      put({ ...draft, open: true });
    },
    save,
    cancel: () => close(null),
    remove: (ids: string[]) => keep(all().filter(({ id }) => !ids.includes(id))),
  };
}

export function useDraftActions(runId: string, traceId: string) {
  const listKey = draftKey(useMe().id, runId, `lines:${traceId}`);
  return useMemo(() => ({ listKey, ...draftActions(listKey, `${listKey}:typed`) }), [listKey]);
}

/** A person's unsent comments on a trace's change, from all of its attempts. */
export function useLineDrafts(runId: string, traceId: string): LineDraft[] {
  return useStored<LineDraft[]>(useDraftActions(runId, traceId).listKey) ?? NONE;
}

export function asSent({ path, side, line, last_line, text }: LineDraft): NewLineComment {
  return { path, side, line, last_line, text };
}

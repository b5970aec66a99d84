import { useMe } from "@/components/shell/session";
import { draftKey, store, useStored } from "@/components/ui/draft-store";
import { useWorkbench } from "./context";

/** `near` is where the quote was selected, for text that occurs more than once. */
export type DraftComment = { id: string; text: string; quote: string | null; near: number };
export type DraftEdit = { id: string; revision: number; text: string };

type Draft = { reason: string; comments: DraftComment[]; unfinished: DraftComment; edit: DraftEdit };

/** One part of what a person has written and not yet sent. The parts are apart so that typing stays cheap. */
export function useDraft<Part extends keyof Draft>(part: Part) {
  const { run, reading } = useWorkbench();
  const me = useMe();
  const value = useStored<Draft[Part]>(draftKey(me.id, run.id, part));
  const save = (next: Draft[Part] | null) => {
    if (next) store(draftKey(me.id, run.id, "revision"), reading.seen.revision);
    store(draftKey(me.id, run.id, part), next || null);
  };
  return [value, save] as const;
}

export function useDiscardDraft() {
  const { run } = useWorkbench();
  const me = useMe();
  return () => {
    for (const part of ["reason", "comments", "unfinished", "edit", "revision"])
      store(draftKey(me.id, run.id, part), null);
  };
}

import { lazy, Suspense, useEffect, useEffectEvent, useRef, useState } from "react";
import { useEventListener, useInterval } from "usehooks-ts";
import { draftId } from "@/components/comments/drafts";
import { sourceOf } from "@/components/diff/source-of";
import type { NamedContent } from "@/components/diff/views";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import type { RevisionView } from "@/server/features/runs/wire";
import { jsonPlan } from "@/server/protocol/json-plan";
import { isJsonObject, type Plan } from "@/server/protocol/text";
import { useDraft } from "./draft";

const Editor = lazy(() => import("./editor"));
const SAVE_MS = 1000;

function inFormatOf(original: Plan, text: string): Plan {
  if (text.trim() === "") throw new Error("A plan cannot be blank.");
  if (typeof original === "string") return text;
  if (!isJsonObject(JSON.parse(text))) throw new Error("This plan must stay a JSON object.");
  return jsonPlan(text);
}

type Props = { revision: RevisionView; onClose: () => void; onDone: (edited: NamedContent) => void };

export function EditDialog({ revision, onClose, onDone }: Props) {
  const [draft, setDraft] = useDraft("edit");
  const [original] = useState(() => sourceOf(revision.plan));
  const [start, setStart] = useState(draft ?? { id: "", revision: revision.revision, text: original });
  const [error, setError] = useState<unknown>();
  const typed = useRef<{ read: () => string; saved: boolean }>(null);

  const save = () => {
    if (!typed.current || typed.current.saved) return;
    typed.current.saved = true;
    const text = typed.current.read();
    setDraft(text === original ? null : { ...start, text });
  };
  useInterval(save, SAVE_MS);
  useEventListener("pagehide", save);
  const saveOnLeaving = useEffectEvent(save);
  useEffect(() => () => saveOnLeaving(), []);

  const startAgain = () => {
    typed.current = null;
    setDraft(null);
    setStart({ id: draftId(), revision: revision.revision, text: original });
  };
  const finish = () => {
    try {
      const text = typed.current?.read() ?? start.text;
      if (text === original) throw new Error("You have changed nothing yet.");
      onDone({ id: draftId(), content: inFormatOf(revision.plan, text) });
    } catch (cause) {
      setError(cause instanceof SyntaxError ? `This plan must stay valid JSON. ${cause.message}.` : cause);
    }
  };

  return (
    <Dialog
      title={`Edit revision ${revision.revision}`}
      description="You will see your changes before you approve. They are kept in this browser until then."
      onClose={onClose}
      className="h-dvh md:max-w-5xl"
    >
      <Form onSubmit={finish} className="min-h-0 flex-1">
        {start.revision !== revision.revision && (
          <Notice tone="warning" title={`These edits began from revision ${start.revision}.`}>
            Approving them would undo what changed in the plan since.
          </Notice>
        )}
        <Suspense fallback={<Loading className="flex-1" />}>
          <Editor
            key={start.id}
            initial={start.text}
            onChange={(read) => {
              typed.current = { read, saved: false };
            }}
          />
        </Suspense>
        <ErrorNotice error={error} />
        <DialogActions>
          {draft && (
            <Button variant="ghost" className="mr-auto" onClick={startAgain}>
              Discard edits
            </Button>
          )}
          <Button onClick={onClose}>Close</Button>
          <Button type="submit" variant="primary" keys="$mod+Enter">
            Review edits
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

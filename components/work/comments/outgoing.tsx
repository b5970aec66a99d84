import { useEffect } from "react";
import { CommentCard } from "@/components/comments/card";
import { Notice } from "@/components/ui/notice";
import { Name } from "@/components/work/parts";
import { plural } from "@/server/protocol/text";
import { placeText } from "@/server/protocol/work/place";
import { asSent, useDraftActions, useLineDrafts } from "./drafts";

/** The drafts that go with a decision on `attempt`, for its dialog. One that was still being typed goes too. */
export function useOutgoing(runId: string, traceId: string, attempt: number) {
  const actions = useDraftActions(runId, traceId);
  useEffect(actions.save, []);
  const all = useLineDrafts(runId, traceId);
  const drafts = all.filter((draft) => draft.attempt === attempt);
  return {
    drafts,
    leftBehind: all.length - drafts.length,
    comments: drafts.map(asSent),
    sent: () => actions.remove(drafts.map(({ id }) => id)),
  };
}

type Props = ReturnType<typeof useOutgoing> & { passes: boolean };

export function OutgoingComments({ drafts, leftBehind, passes }: Props) {
  return (
    <>
      {drafts.length > 0 && (
        <section aria-label="Comments to send" className="flex flex-col gap-2">
          <h3 className="font-medium">Sent with it: {plural(drafts.length, "comment")}</h3>
          {passes && (
            <p className="text-muted text-xs">
              With a pass, comments ask for no change. To have one made, send it back.
            </p>
          )}
          {drafts.map((draft) => (
            <CommentCard key={draft.id} text={draft.text} heading={<Name text={placeText(draft)} />} />
          ))}
        </section>
      )}
      {leftBehind > 0 && (
        <Notice
          tone="warning"
          title={`${plural(leftBehind, "draft comment is", "draft comments are")} not sent.`}
        >
          What you wrote on another attempt stays there until you move it to this one.
        </Notice>
      )}
    </>
  );
}

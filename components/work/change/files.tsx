// biome-ignore-all lint/suspicious/noArrayIndexKey: the files of one list never move.
import { use, useCallback, useMemo, useState } from "react";
import { EAGER_CHARACTERS, EAGER_ROWS } from "@/components/diff/lines";
import { WhenNear } from "@/components/document/when-near";
import { useCommands } from "@/components/shell/commands";
import { Dialog } from "@/components/ui/dialog";
import type { Note } from "@/components/work/comments/note";
import { JumpContext, useScope } from "@/components/work/scope";
import type { FileSummary } from "@/server/features/work/wire";
import type { Place } from "@/server/protocol/work/place";
import { wholeFile } from "@/server/protocol/work/place";
import type { Entry } from "./entries";
import { FileView, heightOf } from "./file";
import { FileTree } from "./file-tree";
import { useSeen } from "./seen";
import { useCurrentFile } from "./use-current";

const FILES_IN_GROUP = 25;
const NO_NOTES: Note[] = [];

type Props = {
  entries: Entry[];
  notes: Map<string, Note[]>;
  layout: "split" | "unified";
  target: Place | undefined;
  /** Set while the tree is open as a dialog, where there is no room for it beside the files. */
  onCloseTree: (() => void) | undefined;
};

/** A small change is all on the page, where the browser can search it. Of a large one, only what is near. */
function isLarge(entries: Entry[]): boolean {
  const sum = (size: (file: FileSummary) => number) =>
    entries.reduce((total, { file }) => total + size(file), 0);
  return (
    sum(({ lines }) => lines + 20) > EAGER_ROWS || sum(({ characters }) => characters) > EAGER_CHARACTERS
  );
}

export function Files({ entries, notes, layout, target, onCloseTree }: Props) {
  const { runId, traceId, goTo } = useScope();
  const jump = use(JumpContext);
  const { stateOf, mark } = useSeen(runId, traceId);
  const { current = entries[0]?.file.path, listProps } = useCurrentFile(jump?.place.path);
  const sparing = useMemo(() => isLarge(entries), [entries]);

  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const onOpen = useCallback(
    (path: string, open: boolean) => setOpened((all) => new Map(all).set(path, open)),
    [],
  );
  const onSeen = useCallback(
    (file: FileSummary, seen: boolean) => {
      mark(file, seen);
      onOpen(file.path, !seen);
    },
    [mark, onOpen],
  );
  if (jump && !jump.keepsFocus && opened.get(jump.place.path) !== true) onOpen(jump.place.path, true);
  const isSeen = (file: FileSummary) => stateOf(file) === "seen";
  const isOpen = ({ file }: Entry) => opened.get(file.path) ?? !isSeen(file);

  const at = () => entries.findIndex(({ file }) => file.path === current);
  const turnTo = (entry: Entry | undefined) => entry && goTo(wholeFile(entry.file.path));
  const markAndGoOn = () => {
    const entry = entries[at()];
    if (entry && entry.since !== "undone") onSeen(entry.file, true);
    turnTo(entries.slice(at() + 1).find(({ file }) => !isSeen(file)));
  };
  /** While the reader is still above the files, the first press only takes them there. */
  const fromHere = (run: () => void) => () => {
    const top = listProps.ref.current?.getBoundingClientRect().top ?? 0;
    if (top > innerHeight * 0.6 && at() <= 0) turnTo(entries[0]);
    else run();
  };
  useCommands("Changed files", [
    { label: "Next file", keys: "Shift+J", repeats: true, run: fromHere(() => turnTo(entries[at() + 1])) },
    { label: "Previous file", keys: "Shift+K", repeats: true, run: () => turnTo(entries[at() - 1]) },
    { label: "Mark the file as seen, and go on", keys: "v", run: fromHere(markAndGoOn) },
  ]);

  const groups = useMemo(
    () =>
      Array.from({ length: Math.ceil(entries.length / FILES_IN_GROUP) }, (_, index) =>
        entries.slice(index * FILES_IN_GROUP, (index + 1) * FILES_IN_GROUP),
      ),
    [entries],
  );
  const isNeeded = (entry: Entry) =>
    !sparing || entry === entries[0] || [target?.path, jump?.place.path].includes(entry.file.path);
  const fileView = (entry: Entry, index: number) => {
    const { path } = entry.file;
    return (
      <WhenNear key={index} leaves now={isNeeded(entry)} height={heightOf(entry, isOpen(entry))}>
        {() => (
          <FileView
            {...{ entry, layout, sparing, onOpen, onSeen }}
            notes={notes.get(path) ?? NO_NOTES}
            open={isOpen(entry)}
            seen={stateOf(entry.file)}
            current={path === current}
            target={target?.path === path ? target : undefined}
            jump={jump?.place.path === path ? jump : undefined}
          />
        )}
      </WhenNear>
    );
  };
  const tree = (onChosen?: () => void) => (
    <FileTree
      {...{ entries, current, isSeen }}
      commentsOn={(path) => notes.get(path)?.length ?? 0}
      onChoose={(path, keepsFocus) => {
        if (!keepsFocus) onChosen?.();
        goTo(wholeFile(path), { keepsFocus });
      }}
    />
  );

  return (
    <div className="flex gap-4">
      <div hidden={entries.length < 2} className="relative @max-5xl:hidden min-h-72 w-60 shrink-0">
        <div className="absolute inset-0">
          <div className="sticky top-(--stuck) flex h-full max-h-[calc(100cqh-var(--stuck))] flex-col pb-3">
            {tree()}
          </div>
        </div>
      </div>
      <div {...listProps} className="min-w-0 flex-1">
        {groups.map((group, index) => (
          <WhenNear
            key={index}
            leaves
            now={group.some(isNeeded)}
            height={group.reduce((sum, entry) => sum + heightOf(entry, isOpen(entry)), 0)}
          >
            {() => group.map(fileView)}
          </WhenNear>
        ))}
      </div>
      {onCloseTree && (
        <Dialog title="Go to a file" onClose={onCloseTree}>
          <div className="flex h-[55dvh] flex-col">{tree(onCloseTree)}</div>
        </Dialog>
      )}
    </div>
  );
}

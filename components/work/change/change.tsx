import { ListTree } from "lucide-react";
import { useMemo, useState } from "react";
import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { useIsPhone } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Count, Segmented } from "@/components/ui/tabs";
import { placeIn, useWorkView } from "@/components/work/address";
import { useLineDrafts } from "@/components/work/comments/drafts";
import type { Note } from "@/components/work/comments/note";
import { Observed } from "@/components/work/parts";
import { useAttempt } from "@/components/work/reading";
import { useScope } from "@/components/work/scope";
import { groupBy } from "@/server/protocol/group-by";
import { plural } from "@/server/protocol/text";
import { type Entry, listEntries } from "./entries";
import { Files } from "./files";
import { useSeen } from "./seen";

function useNotes(): Map<string, Note[]> {
  const { runId, traceId, evidence } = useScope();
  const drafts = useLineDrafts(runId, traceId);
  return useMemo(() => {
    const own = drafts.filter(({ attempt }) => attempt === evidence.attempt);
    return groupBy<Note, string>([...evidence.comments, ...own], ({ path }) => path);
  }, [evidence, drafts]);
}

/** Every changed file of the attempt on screen, or what has changed since an earlier one of `attempts`. */
export function Change({ attempts }: { attempts: number[] }) {
  const { runId, traceId, evidence } = useScope();
  const { files, files_left_out } = evidence.observed;
  const [view, setView] = useWorkView();
  const layout = useIsPhone() ? "unified" : (view.layout ?? "unified");
  const target = useMemo(() => placeIn(view.path, view.lines), [view.path, view.lines]);
  const notes = useNotes();
  const { stateOf } = useSeen(runId, traceId);
  const seen = useMemo(() => files.filter((file) => stateOf(file) === "seen").length, [files, stateOf]);
  const [treeOpen, setTreeOpen] = useState(false);

  const earlier = attempts.filter((attempt) => attempt < evidence.attempt);
  const since = earlier.find((attempt) => attempt === view.since);
  const then = useAttempt(runId, traceId, since);
  const all = useMemo(() => listEntries(evidence, then.data), [evidence, then.data]);
  // An unchanged file stays where a comment is on it: that it did not change is then the news.
  const entries = useMemo(
    () =>
      all.filter(({ since, file: { path } }) => since !== "same" || notes.has(path) || path === view.path),
    [all, notes, view.path],
  );
  const compare = (attempt: number | undefined) =>
    setView({ since: attempt ?? null, path: null, lines: null });
  useCommands("Changed files", [
    entries.length > 0 && { label: "Go to a file", keys: "t", run: () => setTreeOpen(true) },
    earlier.length > 0 && {
      label: since ? "Show the whole change" : "Show what changed since the last attempt",
      keys: "d",
      run: () => compare(since ? undefined : earlier.at(-1)),
    },
  ]);

  return (
    <section
      aria-label="Changed files"
      className="flex min-w-0 flex-col @3xl:[--bar:3rem] [--stuck:calc(var(--tabs)+var(--bar,0px))]"
    >
      <div className="@3xl:sticky top-(--tabs) z-2 flex min-h-12 flex-wrap items-center gap-2 bg-canvas py-2">
        <h2 className="font-medium">Changed files</h2>
        <Count value={files.length} />
        <Observed />
        <span className="mr-auto text-muted text-xs tabular-nums">
          {files.length > 0 && `${seen.toLocaleString("en")} of ${files.length.toLocaleString("en")} seen`}
        </span>
        <div className="flex gap-2 max-md:w-full max-md:*:flex-1">
          {entries.length > 1 && (
            <Button icon={ListTree} className="@5xl:hidden" onClick={() => setTreeOpen(true)}>
              Files
            </Button>
          )}
          {earlier.length > 0 && (
            <Select
              aria-label="Changes to show"
              value={since ?? ""}
              onChange={(event) => compare(Number(event.target.value) || undefined)}
              options={earlier.toReversed().map((attempt) => [attempt, `Since attempt ${attempt}`])}
            >
              <option value="">The whole change</option>
            </Select>
          )}
          <Segmented
            label="Layout"
            className="max-md:hidden"
            options={{ unified: "Unified", split: "Side by side" }}
            value={layout}
            onChange={(chosen) => setView({ layout: chosen })}
          />
        </div>
      </div>
      {files_left_out > 0 && (
        <Notice tone="warning" title={`${plural(files_left_out, "more file")} changed.`} className="mb-3">
          What is beyond the limit is not shown, and no signature covers it.
        </Notice>
      )}
      <Loaded query={since ? then : { ...then, data: evidence }}>
        {() => (
          <>
            {since && <SinceNotice since={since} entries={all} />}
            {entries.length > 0 && (
              <Files
                key={since}
                {...{ entries, notes, layout, target }}
                onCloseTree={treeOpen ? () => setTreeOpen(false) : undefined}
              />
            )}
            {files.length === 0 && <p className="text-muted">No file was changed.</p>}
          </>
        )}
      </Loaded>
    </section>
  );
}

function SinceNotice({ since, entries }: { since: number; entries: Entry[] }) {
  const same = entries.filter((entry) => entry.since === "same").length;
  const changed = entries.length - same;
  return (
    <Notice
      tone="accent"
      className="mb-3"
      title={`${changed > 0 ? plural(changed, "file has", "files have") : "Nothing has"} changed since attempt ${since}.`}
    >
      {same > 0 && `${plural(same, "file is", "files are")} as before. A decision is about the whole change.`}
    </Notice>
  );
}

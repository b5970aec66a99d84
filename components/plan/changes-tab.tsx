import { ArrowRight, Paperclip } from "lucide-react";
import { DiffView } from "@/components/diff/views";
import { useIsPhone } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { Revision } from "@/server/protocol/run/records";
import { named, revisionWithin, useRevision, useView, useWorkbench } from "./context";
import { RevisionSelect } from "./revision-select";

export function ChangesTab() {
  const { reading } = useWorkbench();
  const [view, setView] = useView();
  const phone = useIsPhone();
  const to = revisionWithin(view.to, reading.seen.revision);
  const from = revisionWithin(view.from ?? Math.max(to - 1, 1), reading.seen.revision);
  const layout = phone ? "unified" : (view.layout ?? "split");
  return (
    <div className="flex flex-col gap-3 p-4 pt-3 md:px-6">
      <div className="flex items-center gap-2">
        <RevisionSelect label="Compare from" value={from} onChange={(chosen) => setView({ from: chosen })} />
        <ArrowRight aria-hidden className="size-3.5 shrink-0 text-muted" />
        <RevisionSelect label="Compare to" value={to} onChange={(chosen) => setView({ from, to: chosen })} />
        <Segmented
          label="Layout"
          className="ml-auto max-md:hidden"
          options={{ split: "Side by side", unified: "Unified" }}
          value={layout}
          onChange={(chosen) => setView({ layout: chosen })}
        />
      </div>
      <RevisionDiff from={from} to={to} split={layout === "split"} />
    </div>
  );
}

function changedFiles(before: Revision["attachments"], after: Revision["attachments"]): string[] {
  const old = new Map(before.map(({ name, body }) => [name, body]));
  const kept = new Set(after.map(({ name }) => name));
  return [
    ...after
      .filter(({ name, body }) => old.get(name) !== body)
      .map(({ name }) => `${name} (${old.has(name) ? "changed" : "added"})`),
    ...before.filter(({ name }) => !kept.has(name)).map(({ name }) => `${name} (removed)`),
  ];
}

export function RevisionDiff({ from, to, split }: { from: number; to: number; split?: boolean }) {
  const { run } = useWorkbench();
  const [before, after] = [useRevision(run.id, from), useRevision(run.id, to)];
  const filesOf = (number: number) =>
    run.revisions.find(({ revision }) => revision === number)?.attachments ?? [];
  const files = changedFiles(filesOf(from), filesOf(to));
  return (
    <>
      {files.length > 0 && (
        <Notice icon={Paperclip} title="Attachments differ.">
          {files.join(", ")}
        </Notice>
      )}
      <div data-quotable>
        <Loaded query={before}>
          {(older) => (
            <Loaded query={after}>
              {(newer) => <DiffView before={named(older)} after={named(newer)} split={split} />}
            </Loaded>
          )}
        </Loaded>
      </div>
    </>
  );
}

import { FileText } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { Fragment, useEffect } from "react";
import { sourceOf } from "@/components/diff/source-of";
import { SourceView } from "@/components/diff/views";
import { DocumentView } from "@/components/document/document-view";
import type { Prepared } from "@/components/document/prepare";
import { AnchorForm } from "@/components/pipeline/anchor-form";
import { useCommands } from "@/components/shell/commands";
import { CopyButton } from "@/components/ui/copy";
import { Column, Facts } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { named, revisionWithin, usePrepared, useRevision, useView, useWorkbench } from "./context";
import { Goal } from "./goal";
import { showNote, useNotes } from "./notes";
import { RevisionSelect } from "./revision-select";

export function PlanTab() {
  const { run, reading } = useWorkbench();
  if (reading.seen.revision > 0) return <PlanReader />;
  return (
    <Column>
      <Goal open />
      {run.attention?.reason === "anchor_needed" ? (
        <AnchorForm />
      ) : (
        <EmptyState icon={FileText} title={run.scope === "tasks" ? "This run has no plan" : "No plan yet"}>
          {run.scope === "tasks"
            ? "It works straight from its goal."
            : "It appears here when the agent submits one."}
        </EmptyState>
      )}
    </Column>
  );
}

function PlanReader() {
  const { run, reading } = useWorkbench();
  const [view, setView] = useView();
  const number = revisionWithin(view.rev, reading.seen.revision);
  const record = run.revisions.find(({ revision }) => revision === number);
  const revision = useRevision(run.id, number);
  const prepared = usePrepared(revision.data);
  useCommands("Plan", [
    { label: "Switch between rendered and source", keys: "v", run: () => setView({ source: !view.source }) },
  ]);

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 pt-3 md:px-6">
        {reading.seen.revision > 1 && (
          <RevisionSelect
            label="Revision"
            value={number}
            onChange={(rev) => setView({ rev: rev === reading.seen.revision ? null : rev, finding: null })}
          />
        )}
        {record && (
          <Facts className={reading.seen.revision > 1 ? "max-md:hidden" : "flex-1"}>
            <span>{record.by.name}</span>
            <span>
              <Time at={record.created_at} />
            </span>
            <span>{prettyBytes(record.bytes)}</span>
          </Facts>
        )}
        <div className="ml-auto flex gap-1">
          <Segmented
            label="View"
            options={{ rendered: "Rendered", source: "Source" }}
            value={view.source ? "source" : "rendered"}
            onChange={(mode) => setView({ source: mode === "source" })}
          />
          <span className="max-md:hidden">
            <CopyButton label="Copy the plan" text={() => sourceOf(revision.data?.plan ?? "")} />
          </span>
        </div>
      </div>
      <Loaded query={revision}>
        {(loaded) =>
          view.source ? (
            <div data-quotable className="p-4 pt-3 md:px-6">
              <SourceView {...named(loaded)} />
            </div>
          ) : (
            <Loaded query={prepared}>
              {(document) => <Rendered key={number} revision={number} document={document} />}
            </Loaded>
          )
        }
      </Loaded>
    </>
  );
}

function Rendered({ revision, document: prepared }: { revision: number; document: Prepared }) {
  const [{ finding }] = useView();
  const { pins, loose } = useNotes(revision, prepared.letters);
  useEffect(() => {
    if (finding) showNote(document.querySelector<HTMLElement>(`[data-note="${CSS.escape(finding)}"]`));
  }, [finding]);
  return (
    <DocumentView document={prepared} pins={pins}>
      <div className="mt-3 flex flex-col gap-2 empty:hidden">
        <Goal />
        {loose.map(({ id, note }) => (
          <Fragment key={id}>{note}</Fragment>
        ))}
      </div>
    </DocumentView>
  );
}

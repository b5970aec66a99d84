import { useQuery } from "@tanstack/react-query";
import { Download, FileText } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { useState } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { sourceOf } from "@/components/diff/source-of";
import { SourceView } from "@/components/diff/views";
import { useBackground } from "@/components/document/background";
import { DocumentView } from "@/components/document/document-view";
import { reveal } from "@/components/document/reveal";
import { LIVE } from "@/components/tree/live";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Column, Facts } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { headline, type Plan } from "@/server/protocol/text";
import type { ContextEntry } from "@/server/protocol/wire/trace-views";
import { Some } from "./parts";

/** The context items that a trace was given or has stored. */
export function DocumentsTab({ traceId }: { traceId: string }) {
  const query = useQuery(useTRPC().traces.listContext.queryOptions({ id: traceId }, LIVE));
  const [opened, setOpened] = useState<ContextEntry>();
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.length === 0 ? (
          <EmptyState icon={FileText} title="No documents">
            What this task stores, or is given by its parent, appears here.
          </EmptyState>
        ) : (
          <Column>
            <ul aria-label="Documents" className="divide-y overflow-hidden rounded-lg border">
              <Some of={items}>
                {(item) => (
                  <li key={item.ref_id}>
                    <button
                      type="button"
                      className="flex w-full gap-2.5 px-3 py-2 text-left -outline-offset-2 hover:bg-hover"
                      onClick={() => setOpened(item)}
                    >
                      <FileText aria-hidden className="mt-0.75 size-3.5 shrink-0 text-muted" />
                      <span className="min-w-0">
                        <strong className="wrap-anywhere line-clamp-2">{reveal(item.summary)}</strong>
                        <Facts>
                          <span>{item.trace_id === traceId ? "Stored by this task" : "Given to it"}</span>
                          <span>{reveal(item.kind)}</span>
                          <span>{reveal(item.source)}</span>
                          <span>{prettyBytes(item.bytes)}</span>
                        </Facts>
                      </span>
                    </button>
                  </li>
                )}
              </Some>
            </ul>
            {opened && (
              <Dialog
                title={reveal(headline(opened.summary))}
                description={reveal(opened.source)}
                className="h-dvh md:max-w-4xl"
                onClose={() => setOpened(undefined)}
              >
                <Reader traceId={traceId} item={opened} />
              </Dialog>
            )}
          </Column>
        )
      }
    </Loaded>
  );
}

const isProse = ({ kind }: ContextEntry) => !/log|code|diff|patch|output|csv|sql/i.test(kind);

/** The extension is ours, so that an agent's file never opens as a page or a program. */
function download(item: ContextEntry, content: Plan) {
  const stem = item.source
    .split(/[\\/]/)
    .at(-1)
    ?.replace(/\.(md|txt|json)$/, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 80);
  const extension = typeof content !== "string" ? "json" : isProse(item) ? "md" : "txt";
  const text = typeof content === "string" ? content : sourceOf(content);
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), {
    href,
    download: `${stem || item.ref_id}.${extension}`,
  }).click();
  URL.revokeObjectURL(href);
}

function Reader({ traceId, item }: { traceId: string; item: ContextEntry }) {
  const query = useQuery(
    useTRPC().traces.readContext.queryOptions({ id: traceId, ref_id: item.ref_id }, IMMUTABLE),
  );
  const [mode, setMode] = useState(isProse(item) ? "rendered" : "source");
  const content = query.data?.content;
  const id = `context:${typeof content}:${item.version}`;
  const prepared = useBackground(
    [id],
    content && mode === "rendered" ? (tasks) => tasks.prepare(content) : undefined,
  );
  return (
    <Loaded query={query}>
      {({ content }) => (
        <div className="@container flex shrink-0 flex-col gap-3">
          <div className="flex gap-2">
            <Segmented
              label="View"
              options={{ rendered: "Rendered", source: "Source" }}
              value={mode}
              onChange={setMode}
              className="mr-auto"
            />
            <CopyButton label="Copy this text" text={() => sourceOf(content)} />
            <Button icon={Download} onClick={() => download(item, content)}>
              Download
            </Button>
          </div>
          {mode === "source" ? (
            <SourceView id={id} content={content} />
          ) : (
            <div className="-mx-4 md:-mx-5">
              <Loaded query={prepared}>{(document) => <DocumentView document={document} pins={[]} />}</Loaded>
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

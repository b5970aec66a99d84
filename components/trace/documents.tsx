import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { useState } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { DocumentReader } from "@/components/document/reader";
import { reveal } from "@/components/document/reveal";
import { LIVE } from "@/components/tree/live";
import { Dialog } from "@/components/ui/dialog";
import { Column, Facts } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import type { ContextEntry } from "@/server/features/traces/wire";
import { headline } from "@/server/protocol/text";
import { ExpandableList } from "./parts";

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
              <ExpandableList of={items}>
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
              </ExpandableList>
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

const PLAIN_KINDS = /log|code|diff|patch|output|csv|sql/i;

function Reader({
  traceId,
  item: { ref_id, source, version, kind },
}: {
  traceId: string;
  item: ContextEntry;
}) {
  const query = useQuery(useTRPC().traces.readContext.queryOptions({ id: traceId, ref_id }, IMMUTABLE));
  return (
    <div className="-mx-4 shrink-0 md:-mx-5">
      <Loaded query={query}>
        {({ content }) => (
          <DocumentReader name={source} version={version} content={content} plain={PLAIN_KINDS.test(kind)} />
        )}
      </Loaded>
    </div>
  );
}

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleDashed, CircleSlash, Download, FileText } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import prettyBytes from "pretty-bytes";
import { IMMUTABLE, PAGED, useTRPC } from "@/components/api/trpc";
import { sourceOf } from "@/components/diff/source-of";
import { useBackground } from "@/components/document/background";
import { DocumentView } from "@/components/document/document-view";
import { reveal } from "@/components/document/reveal";
import { Status, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Facts } from "@/components/ui/layout";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { headline, type Plan } from "@/server/protocol/text";
import type { DocumentEntry } from "@/server/protocol/wire/run-views";

const STANDINGS: Record<DocumentEntry["standing"], StatusLook> = {
  accepted: { tone: "success", icon: CircleCheck, label: "Accepted" },
  pending: { tone: "warning", icon: CircleDashed, label: "Not accepted yet" },
  set_aside: { tone: "neutral", icon: CircleSlash, label: "Set aside" },
};

/** What still counts comes first, and the result before its parts. */
function byWeight(left: DocumentEntry, right: DocumentEntry): number {
  const aside = ({ standing }: DocumentEntry) => Number(standing === "set_aside");
  return (
    aside(left) - aside(right) ||
    left.depth - right.depth ||
    left.trace_id.localeCompare(right.trace_id, "en", { numeric: true })
  );
}

/** The documents that a run's agents wrote, with one of them open. */
export function Documents({ run }: { run: { id: string } }) {
  const query = useInfiniteQuery(useTRPC().runs.documents.infiniteQueryOptions({ id: run.id }, PAGED));
  const [chosen, choose] = useQueryState("document", parseAsString);
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const entries = pages.flatMap(({ items }) => items).sort(byWeight);
        const open = entries.find(({ ref_id }) => ref_id === chosen) ?? entries[0];
        if (!open) {
          return (
            <EmptyState icon={FileText} title="No documents">
              What the run's builders write appears here, to read and download.
            </EmptyState>
          );
        }
        return (
          <div className="flex @3xl:flex-row flex-col @3xl:items-start">
            <nav
              aria-label="Documents of the run"
              className="@3xl:sticky top-0 @3xl:max-h-[70dvh] max-h-48 @3xl:w-72 shrink-0 overflow-y-auto @max-3xl:border-b p-2"
            >
              {entries.map((entry) => (
                <button
                  key={entry.ref_id}
                  type="button"
                  aria-current={entry === open}
                  className="block w-full rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover aria-[current=true]:bg-hover md:px-4"
                  onClick={() => choose(entry.ref_id)}
                >
                  <strong className="block truncate">{reveal(entry.name)}</strong>
                  <Status
                    {...STANDINGS[entry.standing]}
                    label={`${STANDINGS[entry.standing].label} · ${entry.depth === 0 ? "the result" : reveal(entry.trace_title)}`}
                    className="max-w-full text-muted text-xs"
                  />
                </button>
              ))}
              <LoadMore query={query} />
            </nav>
            <Reader key={open.ref_id} runId={run.id} entry={open} />
          </div>
        );
      }}
    </Loaded>
  );
}

/** An agent names the file, but never its type or its folder. */
function save({ name }: DocumentEntry, content: Plan): void {
  const [stem] = name.replace(/\.\w+$/, "").match(/[\p{L}\p{N}][\p{L}\p{N} _-]{0,79}(?=[^/\\]*$)/u) ?? [
    "document",
  ];
  const isText = typeof content === "string";
  const link = document.createElement("a");
  link.download = `${stem.trim()}.${isText ? "md" : "json"}`;
  link.href = URL.createObjectURL(
    new Blob([isText ? content : sourceOf(content)], { type: "application/octet-stream" }),
  );
  link.click();
  URL.revokeObjectURL(link.href);
}

function Reader({ runId, entry }: { runId: string; entry: DocumentEntry }) {
  const query = useQuery(
    useTRPC().runs.document.queryOptions({ id: runId, ref_id: entry.ref_id }, IMMUTABLE),
  );
  const content = query.data?.content;
  const prepared = useBackground(
    ["document", entry.version, typeof content],
    content === undefined ? undefined : (tasks) => tasks.prepare(content),
  );
  return (
    <Loaded query={query}>
      {({ content }) => (
        <section aria-label={reveal(entry.name)} className="@container min-w-0 flex-1">
          <div className="flex items-center gap-2 px-4 pt-3 md:px-6">
            <StatusBadge {...STANDINGS[entry.standing]} />
            <Facts className="min-w-0 max-md:hidden">
              <span>{reveal(headline(entry.summary))}</span>
              <span>{prettyBytes(entry.bytes)}</span>
            </Facts>
            <span className="flex-1" />
            <CopyButton label="Copy the document" text={() => sourceOf(content)} />
            <Button icon={Download} onClick={() => save(entry, content)}>
              Download
            </Button>
          </div>
          <Loaded query={prepared}>{(document) => <DocumentView document={document} pins={[]} />}</Loaded>
        </section>
      )}
    </Loaded>
  );
}

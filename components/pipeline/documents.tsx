import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleDashed, CircleSlash, FileText } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import prettyBytes from "pretty-bytes";
import { IMMUTABLE, PAGED, useTRPC } from "@/components/api/trpc";
import { DocumentReader } from "@/components/document/reader";
import { reveal } from "@/components/document/reveal";
import { Status, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { Facts } from "@/components/ui/layout";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import type { DocumentEntry } from "@/server/features/runs/wire";
import { headline } from "@/server/protocol/text";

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
                  className="block w-full rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover aria-[current=true]:bg-accent-soft md:px-4"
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

function Reader({ runId, entry }: { runId: string; entry: DocumentEntry }) {
  const query = useQuery(
    useTRPC().runs.document.queryOptions({ id: runId, ref_id: entry.ref_id }, IMMUTABLE),
  );
  return (
    <section aria-label={reveal(entry.name)} className="min-w-0 flex-1 pt-3">
      <Loaded query={query}>
        {({ content }) => (
          <DocumentReader name={entry.name} version={entry.version} content={content}>
            <StatusBadge {...STANDINGS[entry.standing]} />
            <Facts className="min-w-0">
              <span>{reveal(headline(entry.summary))}</span>
              <span>{prettyBytes(entry.bytes)}</span>
            </Facts>
          </DocumentReader>
        )}
      </Loaded>
    </section>
  );
}

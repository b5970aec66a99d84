import { useBackground } from "@/components/document/background";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { type Plan, plural } from "@/server/protocol/text";
import { Lines } from "./lines";

/** `id` is a cache key: it must change whenever the content does. */
export type NamedContent = { id: string; content: Plan };

export function SourceView({ id, content }: NamedContent) {
  const query = useBackground(["lines", id], (tasks) => tasks.listLines(content));
  return (
    <Loaded query={query}>{(sections) => <Lines key={id} sections={sections} layout="source" />}</Loaded>
  );
}

export function DiffView({
  before,
  after,
  split,
}: {
  before: NamedContent;
  after: NamedContent;
  split?: boolean;
}) {
  const query = useBackground(["diff", before.id, after.id], (tasks) =>
    tasks.compare(before.content, after.content),
  );
  return (
    <Loaded query={query}>
      {({ sections, added, removed }) =>
        added + removed === 0 ? (
          <Notice>The text is the same.</Notice>
        ) : (
          <div key={before.id + after.id}>
            <p className="mb-2 flex select-none gap-3 text-xs tabular-nums">
              <span className="text-success">+ {plural(added, "line")}</span>
              <span className="text-danger">− {plural(removed, "line")}</span>
            </p>
            <Lines sections={sections} layout={split ? "split" : "unified"} />
          </div>
        )
      }
    </Loaded>
  );
}

import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Download, KeyRound, LogIn, type LucideIcon, Settings, Signature, Trash2, Users } from "lucide-react";
import Link from "next/link";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { PAGED, trpcClient, useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { downloadText } from "@/components/ui/download";
import { Select } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded, LoadMore } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import { AuditTopic, type AuditView } from "@/server/features/team/wire";
import { LIMITS } from "@/server/protocol/limits";
import { EmptyNote, Rows } from "./parts";
import type { InProject } from "./project";

const TOPICS: Record<AuditTopic, { label: string; icon: LucideIcon }> = {
  decisions: { label: "Decisions", icon: Signature },
  sign_ins: { label: "Sign-ins", icon: LogIn },
  people: { label: "People", icon: Users },
  keys: { label: "Keys", icon: KeyRound },
  settings: { label: "Settings", icon: Settings },
  purges: { label: "Purges", icon: Trash2 },
};

async function downloadCsv(filter: { project_id: string; topic: AuditTopic | null }) {
  const parts: string[] = [];
  let cursor: string | null = null;
  do {
    const page: { csv: string; next_cursor: string | null } = await trpcClient.audit.export.query({
      ...filter,
      cursor,
      limit: LIMITS.pageSize,
    });
    parts.push(page.csv);
    cursor = page.next_cursor;
  } while (cursor);
  downloadText(parts, "text/csv", `countersign-audit-${new Date().toISOString().slice(0, 10)}.csv`);
}

export function AuditLog({ project }: InProject) {
  const [topic, setTopic] = useQueryState("topic", parseAsStringLiteral(AuditTopic.options));
  const filter = { project_id: project.id, topic };
  const query = useInfiniteQuery(
    useTRPC().audit.list.infiniteQueryOptions(filter, { ...PAGED, staleTime: 0 }),
  );
  const exporting = useMutation({ mutationFn: downloadCsv });
  const entries = query.data?.pages.flatMap(({ items }) => items) ?? [];
  return (
    <div className="flex flex-col gap-2">
      <div className="flex justify-between gap-2">
        <Select
          aria-label="Topic"
          value={topic ?? ""}
          onChange={({ target }) => setTopic(AuditTopic.safeParse(target.value).data ?? null)}
          options={Object.entries(TOPICS).map(([value, { label }]) => [value, label])}
        >
          <option value="">Everything</option>
        </Select>
        <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate(filter)}>
          Export CSV
        </Button>
      </div>
      <ErrorNotice error={exporting.error} />
      <Loaded query={query}>
        {() =>
          entries.length === 0 ? (
            <EmptyNote>Nothing of this kind has happened in this project yet.</EmptyNote>
          ) : (
            <Rows label="Entries">
              {entries.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      <LoadMore query={query} />
    </div>
  );
}

/** The id of an inbox item or a trace begins with its run's. */
const runOf = (target: string) => target.slice(0, 36);

function Entry({ entry: { topic, actor_name, detail, target, at } }: { entry: AuditView }) {
  const { icon: Icon, label } = TOPICS[topic];
  return (
    <li className="flex items-start gap-2.5 px-3 py-1.5">
      <Icon role="img" aria-label={label} className="mt-0.75 size-3.5 shrink-0 text-muted" />
      <p className="wrap-anywhere min-w-0 flex-1">
        <strong>{actor_name}</strong> {detail}{" "}
        {topic === "decisions" && target && (
          <Link
            href={`/runs/${runOf(target)}`}
            prefetch={false}
            className="whitespace-nowrap text-accent underline"
          >
            Open the run
          </Link>
        )}
      </p>
      <Time at={at} className="text-muted text-xs" />
    </li>
  );
}

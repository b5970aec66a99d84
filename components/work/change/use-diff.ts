import { useQueryClient } from "@tanstack/react-query";
import { IMMUTABLE, trpcClient } from "@/components/api/trpc";
import { useBackground } from "@/components/document/background";
import { useScope } from "@/components/work/scope";
import type { Entry, Source } from "./entries";

export const hasDiff = ({ file, source, earlier }: Entry) => !!earlier || (!!source && file.lines > 0);

/** Reads a file's diff with those of its neighbours, and has the worker make it ready to draw. */
export function useDiff(entry: Entry, enabled: boolean) {
  const { runId: id, traceId: trace_id } = useScope();
  const client = useQueryClient();
  const { file, source, earlier } = entry;
  async function read({ index, ...stretch }: Source) {
    const diffs = await client.fetchQuery({
      ...IMMUTABLE,
      queryKey: [["diffs"], {}, trace_id, stretch],
      queryFn: () => trpcClient.work.diffs.query({ id, trace_id, ...stretch }),
      gcTime: 60_000,
    });
    return diffs[index - stretch.start] ?? "";
  }
  return useBackground(
    ["file", trace_id, source, earlier],
    enabled && hasDiff(entry)
      ? async (tasks) => {
          const [diff = "", old] = await Promise.all([source && read(source), earlier && read(earlier)]);
          return { ...(await tasks.showDiff(file.path, diff, old)), diff };
        }
      : undefined,
  );
}

export type LoadedDiff = NonNullable<ReturnType<typeof useDiff>["data"]>;

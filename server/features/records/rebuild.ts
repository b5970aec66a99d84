import { commit, NO_FOLLOW_UPS } from "@/server/engine/store/commit";
import { itemChanges } from "@/server/engine/store/inbox-items";
import { nothingStored } from "@/server/engine/store/runs";
import { initialState } from "@/server/protocol/state";
import { inBatches } from "./batch";
import { type Differences, originColumns } from "./compare-rows";
import type { LiveAccess } from "./operator/live-access";
import { readHead } from "./queries/run-rows";
import { deleteWrongRows, readProjects, resetOrigin } from "./queries/write-rows";
import type { CheckedReplay } from "./replay-log";

function picked<Key, Value>(records: Map<Key, Value>, keys: Key[]): Map<Key, Value> {
  return new Map(
    keys.flatMap((key) => (records.has(key) ? [[key, records.get(key) as Value] as const] : [])),
  );
}

/**
 * Writes the rows that differ again, through the ordinary commit and with no event. Where the run moves on
 * meanwhile, that commit writes nothing, and the caller's next comparison shows it.
 */
export async function rebuildRows(
  db: LiveAccess,
  replay: CheckedReplay,
  { rows }: Differences,
): Promise<void> {
  const { id } = replay;
  const project = (await readProjects(db)).find((each) => each.id === replay.state.run.project_id);
  if (!project) return;

  async function write(part: Partial<Differences["rows"]>) {
    const wrong = { traces: [], context_items: [], inbox_items: [], ...part };
    const { head, as_of } = await readHead(db, id);
    await replay.advanceTo(as_of);
    const { state, hash } = replay;
    const { run } = state;
    const wanted = new Set<string>(run.imported ? [] : wrong.inbox_items);
    const needs =
      wanted.size > 0 && project
        ? itemChanges(initialState(), { state, events: [], made: [], error: null }, project).opened
        : [];
    await deleteWrongRows(db, id, run.sequence, wrong);
    await commit(db, {
      ...NO_FOLLOW_UPS,
      before: {
        ...nothingStored(),
        hash,
        state: { ...initialState(), plan: { ...state.plan }, run: { ...run, sequence: head?.sequence ?? 0 } },
      },
      after: {
        ...state,
        traces: picked(state.traces, wrong.traces),
        contexts: picked(state.contexts, wrong.context_items),
      },
      items: { opened: needs.filter((item) => wanted.has(item.id)), closed: null },
    });
  }

  await write({});
  await resetOrigin(db, id, originColumns(replay.state.run));
  await inBatches(rows.traces, (traces) => write({ traces }));
  await inBatches(rows.context_items, (context_items) => write({ context_items }));
  await inBatches(rows.inbox_items, (inbox_items) => write({ inbox_items }));
  const { project_id, sequence } = replay.state.run;
  await db.announce({ run_id: id, project_id, sequence, inbox: true, traces: null });
}

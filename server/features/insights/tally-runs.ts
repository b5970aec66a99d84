import type { App } from "@/server/engine/app";
import { followRuns } from "@/server/engine/jobs/follow-runs";
import type { Event } from "@/server/protocol/events";
import { timeOfId } from "@/server/protocol/ids";
import type { Trace } from "@/server/protocol/trace/state";
import { countEvent, isModelValidation, type Validated } from "./counting/count-event";
import { type AnsweredCheck, countAlarms, countChecks } from "./counting/count-people";
import { authorLabel, cellsOf, noteAuthors } from "./counting/tally";
import { drawChecks } from "./draw-checks";
import * as store from "./queries/tallies";
import { changeTotals, Differences } from "./queries/totals";
import { recountAfterPurges } from "./recount";
import type { Cell } from "./wire/counts";
import { dayAt } from "./wire/period";

const EVENTS_AT_ONCE = 2000;
const NEWEST_CHECKED = 100;

const followerOf = followRuns({
  table: "tallies",
  batch: 100,
  settlingMs: 10_000,
  shareMs: { busy: 500, idle: 4000 },
  cares: ({ sequence, inbox }) => sequence > 0 || inbox,
  update: countMore,
});

export async function tallyRuns(app: App): Promise<void> {
  await followerOf(app).tick();
  await recountAfterPurges(app);
}

/** Before anything is shown. False while a backlog remains. */
export async function catchUp(app: App): Promise<boolean> {
  const follower = followerOf(app);
  if (app.db.kind === "server") await follower.checkNewest(NEWEST_CHECKED);
  const complete = await follower.catchUp();
  await recountAfterPurges(app);
  return complete;
}

type PendingTally = store.Counted & { events: Event[]; before: Cell[] };

/** Counts on from where each run's tally stopped. Returns the runs that have more, or that another replica took. */
async function countMore(app: App, ids: string[]): Promise<string[]> {
  const unfinished = await store.loadUnfinished(app.db, ids);
  if (unfinished.length === 0) return [];
  const runs = await withNewEvents(app, unfinished);
  const validations = await validationsIn(app, runs);
  for (const { tally, events } of runs)
    for (const event of events) countEvent(tally, event, validations.get(event));
  await countPeople(app, runs);
  const checks = await drawChecks(app, runs);

  const saved = await changeTotals(app.db, async (tx) => {
    const written = await store.saveTallies(tx, runs);
    const differences = new Differences();
    for (const { run_id, project_id, tally, before } of runs.filter((run) => written.has(run.run_id))) {
      const day = dayAt(timeOfId(run_id));
      differences.add(project_id, day, before, -1);
      differences.add(project_id, day, cellsOf(tally), 1);
    }
    await differences.apply(tx);
    const data = checks.filter(({ run_id }) => written.has(run_id));
    if (data.length > 0) await tx.spotCheck.createMany({ data, skipDuplicates: true });
    return written;
  });
  const hasMore = ({ run_id, sequence, tally, events }: PendingTally) =>
    !saved.has(run_id) || (events.length > 0 && tally.read < sequence);
  return [...runs.filter(hasMore), ...unfinished.slice(runs.length)].map(({ run_id }) => run_id);
}

/** As many of the runs as fit in one go, the last of them perhaps in part. */
async function withNewEvents(app: App, runs: store.Counted[]): Promise<PendingTally[]> {
  const ranges: store.EventRange[] = [];
  let room = EVENTS_AT_ONCE;
  for (const { run_id, sequence, tally } of runs) {
    if (room <= 0) break;
    const through = Math.min(sequence, tally.read + room);
    ranges.push({ run_id, after: tally.read, through });
    room -= through - tally.read;
  }
  const events = await store.loadEventRanges(app.db, ranges);
  return runs
    .slice(0, ranges.length)
    .map((run, index) => ({ ...run, events: events[index] ?? [], before: cellsOf(run.tally) }));
}

async function validationsIn(app: App, runs: PendingTally[]): Promise<Map<Event, Validated>> {
  const wanted = runs.flatMap(({ run_id, tally, events }) => {
    for (const event of events) noteAuthors(tally, event);
    // The trace is read only for its author, which is nearly always the run's.
    return events
      .filter(isModelValidation)
      .map((event) => ({ event, run_id, body: event.body, trace: tally.mixed ? event.trace : null }));
  });
  const rows = await store.loadValidations(app.db, wanted);
  return new Map(
    wanted.flatMap(({ event }, index) => {
      const { result, trace } = rows[index] ?? {};
      const author = trace ? authorLabel((JSON.parse(trace) as Trace).author) : null;
      return result ? [[event, { result: JSON.parse(result), author }] as const] : [];
    }),
  );
}

async function countPeople(app: App, runs: PendingTally[]): Promise<void> {
  const alarms = await store.loadAlarms(app.db, runs);
  const drawn = runs.flatMap(({ run_id, tally }) => (tally.drawn ? run_id : []));
  const checks =
    drawn.length === 0
      ? []
      : await app.db.prisma.spotCheck.findMany({ where: { run_id: { in: drawn }, answer: { not: null } } });
  for (const { run_id, tally, events } of runs) {
    const isOwn = (row: { run_id: string }) => row.run_id === run_id;
    if (tally.alarms) countAlarms(tally, alarms.filter(isOwn), events);
    if (tally.drawn) countChecks(tally, checks.filter(isOwn) as AnsweredCheck[]);
  }
}

import type { App } from "@/server/engine/app";
import { type Ctx, projectOf } from "@/server/engine/calls/caller";
import { checkCursor, toPage } from "@/server/engine/calls/page";
import { runSummary } from "@/server/features/runs/view-run";
import { isUuid, timeOfId } from "@/server/protocol/ids";
import { badField } from "@/server/protocol/request-error";
import { reportOn } from "./counting/report";
import { cellsOf } from "./counting/tally";
import { loadPrices } from "./prices";
import { loadHeads, talliesOfDay } from "./queries/tallies";
import { loadTotals } from "./queries/totals";
import { catchUp } from "./tally-runs";
import { amountOf, type Cell, countersOf, isOfPair } from "./wire/counts";
import { dayAt, EVER, monthEnd, monthStart, type Period, spansOf } from "./wire/period";
import type { FigureRunsInput, InsightsInput, InsightsView } from "./wire/shapes";

function periodOf({ from = EVER.from, to = EVER.to }: Period): Required<Period> {
  if (from > to) throw badField(["to"], "`to` must not be before `from`.");
  return { from, to };
}

export async function getInsights(ctx: Ctx, input: InsightsInput): Promise<InsightsView> {
  const { app } = ctx;
  const project_id = projectOf(ctx, input.project_id);
  const spans = spansOf(periodOf(input));
  const complete = await catchUp(app);
  const [totals, prices] = await Promise.all([
    loadTotals(app.db.prisma, project_id, spans),
    loadPrices(app.db.prisma, project_id),
  ]);
  return { project_id, complete, prices, ...reportOn(totals, input, prices) };
}

/** The days on which the totals say that there is something to find, the newest first. */
async function* daysWith(
  app: App,
  project_id: string,
  period: Required<Period>,
  has: (cell: Cell) => boolean,
) {
  const newestFirst = async (monthly: boolean, from: string, to: string) => {
    const totals = await loadTotals(app.db.prisma, project_id, [{ monthly, from, to }]);
    return [...new Set(totals.filter(has).map(({ day }) => day))].sort().reverse();
  };
  for (const month of await newestFirst(true, monthStart(period.from), period.to)) {
    const days = await newestFirst(false, month, monthEnd(month));
    yield* days.filter((day) => day >= period.from && day <= period.to);
  }
}

/** A page of the runs that add to a figure, the newest first. */
export async function findRunsBehind(ctx: Ctx, input: FigureRunsInput) {
  const { app } = ctx;
  const { figure, author, reviewer, limit } = input;
  const project_id = projectOf(ctx, input.project_id);
  const cursor = checkCursor(input.cursor, (id) => isUuid(id) && timeOfId(id) < Date.parse(EVER.to));
  const period = periodOf(input);
  if (cursor && dayAt(timeOfId(cursor)) < period.to) period.to = dayAt(timeOfId(cursor));
  await catchUp(app);

  const has = (cell: Cell) => isOfPair(cell, input) && amountOf(cell.counts, figure) > 0;
  const query = { project_id, author, reviewer, counters: countersOf(figure), limit: limit + 1 };
  const ids: string[] = [];
  for await (const day of daysWith(app, project_id, period, has)) {
    let before = cursor;
    do {
      const rows = await talliesOfDay(app.db.prisma, { ...query, day, before });
      ids.push(...rows.flatMap(({ run_id, tally }) => (cellsOf(tally).some(has) ? run_id : [])));
      before = rows[limit]?.run_id ?? null;
    } while (before && ids.length <= limit);
    if (ids.length > limit) break;
  }
  return toPage(ids, limit, String, String);
}

export async function listRunsBehind(ctx: Ctx, input: FigureRunsInput) {
  const { items, next_cursor } = await findRunsBehind(ctx, input);
  const runs = await loadHeads(ctx.app.db, items);
  return { items: runs.map((run) => runSummary(ctx.app, run)), next_cursor };
}

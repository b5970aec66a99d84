import type { App } from "@/server/engine/app";
import { cellsOf } from "./counting/tally";
import { talliesOfDay } from "./queries/tallies";
import { changeTotals, Differences, findPurgedDays, loadTotals } from "./queries/totals";

const TALLIES_AT_ONCE = 5000;

/** A purge takes the run's tally with it, so its day is added up again from those that are left. */
export async function recountAfterPurges({ db }: App): Promise<void> {
  for (const { project_id, day, purges } of await findPurgedDays(db)) {
    await changeTotals(db, async (tx) => {
      const differences = new Differences();
      differences.add(
        project_id,
        day,
        await loadTotals(tx, project_id, [{ monthly: false, from: day, to: day }]),
        -1,
      );
      let before: string | null = null;
      do {
        const rows = await talliesOfDay(tx, { project_id, day, before, limit: TALLIES_AT_ONCE });
        for (const { tally } of rows) differences.add(project_id, day, cellsOf(tally), 1);
        before = rows[TALLIES_AT_ONCE - 1]?.run_id ?? null;
      } while (before);
      await differences.apply(tx);
      await tx.recount.upsert({
        where: { project_id_day: { project_id, day } },
        create: { project_id, day, purges },
        update: { purges },
      });
    });
  }
}

import { isUuid } from "@/server/protocol/ids";
import { admitToProject, type Ctx, notFound, type Person } from "@/server/services/context";
import { once } from "@/server/services/once";
import { takeTurn } from "@/server/services/take-turns";
import { recordAudit } from "@/server/store/audit-log";
import { deleteRunHead, deleteRunRows, finishPurges } from "@/server/store/purge";
import { storable } from "@/server/store/sql";
import { getTombstone, loadTombstone } from "./tombstone";

/** Answers once every row is gone. Purging a run again answers with the first tombstone. */
export async function purgeRun(ctx: Ctx<Person>, { id, reason }: { id: string; reason: string }) {
  const { app, caller } = ctx;
  const run = isUuid(id)
    ? await app.db.prisma.run.findUnique({ where: { id }, select: { project_id: true } })
    : null;
  const project_id = (run ?? (await loadTombstone(app, id)))?.project_id;
  if (!project_id) throw notFound("run");
  admitToProject(ctx, project_id, "run");

  await takeTurn(id, async () => {
    const sequence = await once(ctx, async (tx) => {
      const last = await deleteRunHead(tx, id);
      if (last === null) return null;
      await deleteRunRows(tx, id);
      const by = { actor_id: caller.id, actor_name: caller.name };
      await tx.tombstone.create({
        data: { id, project_id, ...by, purged_at: new Date(), reason: storable(reason), finished: false },
      });
      await recordAudit(tx, [project_id], caller, {
        action: "run_purged",
        target: id,
        detail: `purged a run: ${reason}`,
      });
      return last;
    });
    app.changes.signal("purge");
    // Waiting agents and open pages read the run again, and learn that it is gone.
    if (sequence !== null)
      app.changes.publish({ run_id: id, project_id, sequence: sequence + 1, inbox: true, traces: null });
  });
  await finishPurges(app.db.prisma);
  return getTombstone(ctx, { id });
}

import { v7 as uuid } from "uuid";
import type { RunLink } from "@/server/db/generated/client";
import { storable } from "@/server/db/sql";
import { type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { openRun } from "@/server/engine/open-run";
import { randomSecret } from "@/server/engine/secrets";
import { changeProject } from "@/server/features/team/change-project";
import { sha256 } from "@/server/protocol/digest";
import { isUuid } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { plural } from "@/server/protocol/text";
import type { CreateLinkInput, RunLinkView } from "./wire";

const DAY_MS = 86_400_000;
const MOST_LINKS = 100;

function linkView({ id, label, created_by, created_at, expires_at }: RunLink): RunLinkView {
  return {
    id,
    label,
    created_by,
    created_at: created_at.toISOString(),
    expires_at: expires_at.toISOString(),
  };
}

const nameOf = ({ label, run_id }: RunLink) => `read-only link${label ? ` “${label}”` : ""} to run ${run_id}`;

export async function listLinks(ctx: Ctx<Person>, { id }: { id: string }) {
  await openRun(ctx, id);
  const rows = await ctx.app.db.prisma.runLink.findMany({
    where: { run_id: id, expires_at: { gt: new Date() } },
    orderBy: { id: "desc" },
  });
  return { items: rows.map(linkView) };
}

export async function createLink(ctx: Ctx<Person>, { id: run_id, label, expires_in_days }: CreateLinkInput) {
  const { project_id } = (await openRun(ctx, run_id)).state.run;
  const [id, token, now] = [uuid(), randomSecret("csl_"), new Date()];
  const link = await changeProject(ctx, project_id, async (tx, audit) => {
    await tx.runLink.deleteMany({ where: { run_id, expires_at: { lte: now } } });
    if ((await tx.runLink.count({ where: { run_id } })) >= MOST_LINKS)
      refuse(`This run has ${MOST_LINKS} links already. Revoke one first.`);
    const row = await tx.runLink.create({
      data: {
        id,
        run_id,
        project_id,
        hash: sha256(token),
        label: label ? storable(label) : null,
        created_by: ctx.caller.name,
        created_at: now,
        expires_at: new Date(now.getTime() + expires_in_days * DAY_MS),
      },
    });
    const detail = `created a ${nameOf(row)}, for ${plural(expires_in_days, "day")}`;
    await audit("key_created", id, detail);
    return linkView(row);
  });
  // In the fragment, the token stays out of logs and Referer headers.
  return { ...link, url: link.id === id ? `${ctx.app.url}/share/${run_id}#${token}` : null };
}

export async function revokeLink(
  ctx: Ctx<Person>,
  { id: run_id, link_id: id }: { id: string; link_id: string },
) {
  const { project_id } = (await openRun(ctx, run_id)).state.run;
  return changeProject(ctx, project_id, async (tx, audit) => {
    const link = isUuid(id) && (await tx.runLink.findUnique({ where: { id, run_id } }));
    if (!link) throw notFound("link");
    await tx.runLink.delete({ where: { id } });
    await audit("key_revoked", id, `revoked the ${nameOf(link)}`);
    return { id };
  });
}

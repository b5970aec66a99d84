import { v7 as uuid } from "uuid";
import type { AgentKey } from "@/server/db/generated/client";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { toPage } from "@/server/engine/calls/page";
import { KEY_PREFIX, randomSecret } from "@/server/engine/secrets";
import { sha256 } from "@/server/protocol/digest";
import { isUuid } from "@/server/protocol/ids";
import { changeProject } from "./change-project";
import { newestFirst } from "./newest-first";
import type { InProject, KeyView, ProjectPageInput } from "./wire";

function keyView({ id, name, created_at, created_by, revoked_at }: AgentKey): KeyView {
  return {
    id,
    name,
    created_by,
    created_at: created_at.toISOString(),
    revoked_at: revoked_at?.toISOString() ?? null,
  };
}

export async function listKeys(ctx: Ctx<Person>, input: ProjectPageInput) {
  authorizeProject(ctx, input.project_id);
  const rows = await ctx.app.db.prisma.agentKey.findMany(newestFirst(input));
  return toPage(rows, input.limit, keyView, ({ id }) => id);
}

export async function createKey(ctx: Ctx<Person>, { project_id, name }: InProject & { name: string }) {
  const [id, key] = [uuid(), randomSecret(KEY_PREFIX)];
  const made = await changeProject(ctx, project_id, async (tx, audit) => {
    const row = await tx.agentKey.create({
      data: { id, project_id, name, hash: sha256(key), created_by: ctx.caller.name },
    });
    await audit("key_created", id, `created the key ${name}`);
    return keyView(row);
  });
  return { ...made, key: made.id === id ? key : null };
}

export function revokeKey(ctx: Ctx<Person>, { project_id, key_id: id }: InProject & { key_id: string }) {
  return changeProject(ctx, project_id, async (tx, audit) => {
    const key = isUuid(id) && (await tx.agentKey.findUnique({ where: { id, project_id } }));
    if (!key) throw notFound("key");
    if (key.revoked_at) return keyView(key);
    await audit("key_revoked", id, `revoked the key ${key.name}`);
    return keyView(await tx.agentKey.update({ where: { id }, data: { revoked_at: new Date() } }));
  });
}

import { v7 as uuid } from "uuid";
import type { AgentKey } from "@/server/db/generated/client";
import type { Transaction } from "@/server/db/locks";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { toPage } from "@/server/engine/calls/page";
import { KEY_PREFIX, randomSecret } from "@/server/engine/secrets";
import { sha256 } from "@/server/protocol/digest";
import { isUuid } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { changeProject } from "./change-project";
import { newestFirst } from "./newest-first";
import type { InProject, KeyView, ProjectPageInput } from "./wire";

function keyView({ id, name, created_at, created_by, revoked_at, person_id, trusted }: AgentKey): KeyView {
  return {
    id,
    name,
    created_by,
    created_at: created_at.toISOString(),
    revoked_at: revoked_at?.toISOString() ?? null,
    person: person_id === null ? null : { id: person_id, name: created_by ?? "" },
    trusted,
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

type OnKey = InProject & { key_id: string };

async function requireKey(tx: Transaction, { project_id, key_id: id }: OnKey): Promise<AgentKey> {
  const key = isUuid(id) && (await tx.agentKey.findUnique({ where: { id, project_id } }));
  if (!key) throw notFound("key");
  return key;
}

export function revokeKey(ctx: Ctx<Person>, input: OnKey) {
  return changeProject(ctx, input.project_id, async (tx, audit) => {
    const key = await requireKey(tx, input);
    if (key.revoked_at) return keyView(key);
    await audit("key_revoked", key.id, `revoked the key ${key.name}`);
    return keyView(await tx.agentKey.update({ where: { id: key.id }, data: { revoked_at: new Date() } }));
  });
}

/** Also on a revoked key: the mark is about the evidence that it has sent, which counts or not from now on. */
export function trustKey(ctx: Ctx<Person>, { trusted, ...input }: OnKey & { trusted: boolean }) {
  return changeProject(ctx, input.project_id, async (tx, audit) => {
    const key = await requireKey(tx, input);
    if (key.trusted === trusted) return keyView(key);
    if (key.person_id)
      refuse(
        "A personal key cannot be trusted, since the agent on that machine can read it. Make a key for CI.",
      );
    if (trusted) await audit("key_trusted", key.id, `marked the key ${key.name} as trusted`);
    else await audit("key_untrusted", key.id, `stopped trusting the key ${key.name}`);
    return keyView(await tx.agentKey.update({ where: { id: key.id }, data: { trusted } }));
  });
}

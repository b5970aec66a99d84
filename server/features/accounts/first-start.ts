import { rmSync } from "node:fs";
import { v7 as uuid } from "uuid";
import { lockProject } from "@/server/db/locks";
import type { App } from "@/server/engine/app";
import { isSameSecret, KEY_PREFIX, secretInFile, sign, writePrivate } from "@/server/engine/secrets";
import { recordAudit } from "@/server/features/team/audit-log";
import { sha256 } from "@/server/protocol/digest";
import { hasAdmin, type NewPerson, newUser } from "./people";

const DEFAULT_PROJECT = "00000000-0000-7000-8000-000000000000";
/** Makes what a new installation needs. Returns the first admin's link while there is no admin. */
export async function prepareInstallation(app: App): Promise<string | null> {
  const { env, db } = app;
  await db.prisma.project.createMany({
    data: { id: DEFAULT_PROJECT, name: "Default" },
    skipDuplicates: true,
  });

  // A key that was revoked keeps its row, so a restart does not bring it back.
  const keys = [
    { name: "Local agent", key: secretInFile(env.folder.agentKey, KEY_PREFIX) },
    ...(env.COUNTERSIGN_KEY ? [{ name: "Default agent", key: env.COUNTERSIGN_KEY }] : []),
  ];
  await db.prisma.agentKey.createMany({
    data: keys.map(({ name, key }) => ({ id: uuid(), project_id: DEFAULT_PROJECT, name, hash: sha256(key) })),
    skipDuplicates: true,
  });
  writePrivate(env.folder.address, app.url);

  const { COUNTERSIGN_ADMIN_EMAIL: email, COUNTERSIGN_ADMIN_PASSWORD: password } = env;
  if (email && password && !(await hasAdmin(app)))
    await createFirstAdmin(app, { name: email, email, password });
  if (await hasAdmin(app)) {
    rmSync(env.folder.firstAdminLink, { force: true });
    return null;
  }
  // In the fragment, the token stays out of logs and Referer headers.
  const link = `${app.url}/welcome#${sign(app.secret, "first admin")}`;
  writePrivate(env.folder.firstAdminLink, link);
  return link;
}

/** Returns false if someone else was first. */
export async function createFirstAdmin(app: App, person: NewPerson): Promise<boolean> {
  const user = await newUser(person);
  const created = await app.db.prisma.$transaction(async (tx) => {
    // Of two people with the link, only one gets through.
    await lockProject(tx, DEFAULT_PROJECT);
    if (await tx.user.findFirst()) return false;
    await tx.user.create({
      data: {
        ...user,
        emailVerified: true,
        memberships: { create: { project_id: DEFAULT_PROJECT, role: "admin" } },
      },
    });
    await recordAudit(tx, [DEFAULT_PROJECT], user, {
      action: "person_joined",
      target: user.id,
      detail: `became the first admin, as ${user.email}`,
    });
    return true;
  });
  rmSync(app.env.folder.firstAdminLink, { force: true });
  app.changes.signal("access");
  return created;
}

export async function isFirstAdminToken(app: App, token: string): Promise<boolean> {
  return isSameSecret(token, sign(app.secret, "first admin")) && !(await hasAdmin(app));
}

import { hashPassword, verifyPassword } from "better-auth/crypto";
import { lockUser } from "@/server/db/locks";
import type { Ctx, Person } from "@/server/engine/calls/caller";
import { recordForAccount } from "@/server/features/team/audit-log";
import { changeAccess } from "@/server/features/team/change-project";
import { listProjects } from "@/server/features/team/projects";
import { badField, refuse } from "@/server/protocol/request-error";
import { limitGuesses } from "./limit-guesses";
import { passwordHashOf, replacePassword } from "./people";

export async function describeSelf(ctx: Ctx<Person>) {
  const { id, name, email } = ctx.caller;
  const has_password = (await passwordHashOf(ctx.app.db.prisma, email)) !== null;
  return { id, name, email, has_password, projects: await listProjects(ctx) };
}

export async function renameSelf(ctx: Ctx<Person>, { name }: { name: string }) {
  const { caller } = ctx;
  await changeAccess(ctx, async (tx) => {
    if (name === caller.name) return;
    await recordForAccount(tx, caller.id, "name_changed", `changed their name to ${name}`);
    await tx.user.update({ where: { id: caller.id }, data: { name } });
  });
  return describeSelf({ ...ctx, caller: { ...caller, name } });
}

export async function changePassword(
  ctx: Ctx<Person>,
  input: { current_password: string; new_password: string },
) {
  const { app, caller } = ctx;
  const current = await passwordHashOf(app.db.prisma, caller.email);
  // A password would outlive the person's account at the identity provider.
  if (!current) refuse(`This account has no password. It uses ${app.env.COUNTERSIGN_OIDC_NAME}.`);
  const wrong = badField(["current_password"], "That is not your current password.");
  const guess = { email: caller.email, address: `signed in as ${caller.id}` };
  if (
    !(await limitGuesses(app, guess, () =>
      verifyPassword({ hash: current, password: input.current_password }),
    ))
  )
    throw wrong;

  const hash = await hashPassword(input.new_password);
  // A saved answer would keep a fast hash of both passwords. A retry needs none: its session has ended.
  await changeAccess({ ...ctx, idempotency: null }, async (tx) => {
    await lockUser(tx, caller.id);
    if ((await passwordHashOf(tx, caller.email)) !== current) throw wrong;
    await replacePassword(tx, caller.id, hash);
    await recordForAccount(tx, caller.id, "password_changed", "changed their password");
  });
  return { email: caller.email };
}

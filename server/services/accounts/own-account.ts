import { hashPassword, verifyPassword } from "better-auth/crypto";
import { badField, Refusal } from "@/server/protocol/refusal";
import type { Ctx, Person } from "@/server/services/context";
import { changeAccess } from "@/server/services/team/change-project";
import { recordForAccount } from "@/server/store/audit-log";
import { lockUser } from "@/server/store/locks";
import { limitGuesses } from "./limit-guesses";
import { passwordHashOf, replacePassword } from "./people";

export function listProjects({ app, caller }: Ctx<Person>) {
  return Promise.all(
    [...caller.roles].map(async ([id, role]) => ({ id, role, name: (await app.access.project(id)).name })),
  );
}

export async function describeSelf(ctx: Ctx<Person>) {
  const { id, name, email } = ctx.caller;
  const has_password = (await passwordHashOf(ctx.app.db.prisma, email)) !== null;
  return { id, name, email, has_password, projects: await listProjects(ctx) };
}

export async function renameSelf(ctx: Ctx<Person>, { name }: { name: string }) {
  const { caller } = ctx;
  await changeAccess(ctx, async (tx) => {
    if (name === caller.name) return;
    await recordForAccount(tx, caller.id, {
      action: "name_changed",
      detail: `changed their name to ${name}`,
    });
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
  if (!current)
    throw new Refusal(
      "not_allowed",
      `This account has no password. It uses ${app.env.COUNTERSIGN_OIDC_NAME}.`,
    );
  const wrong = badField(["current_password"], "That is not your current password.");
  const guess = { email: caller.email, address: `signed in as ${caller.id}` };
  if (
    !(await limitGuesses(app, guess, () =>
      verifyPassword({ hash: current, password: input.current_password }),
    ))
  )
    throw wrong;

  const hash = await hashPassword(input.new_password);
  // A receipt would keep a fast hash of both passwords. A retry needs none: its session has ended.
  await changeAccess({ ...ctx, attempt: null }, async (tx) => {
    await lockUser(tx, caller.id);
    if ((await passwordHashOf(tx, caller.email)) !== current) throw wrong;
    await replacePassword(tx, caller.id, hash);
    await recordForAccount(tx, caller.id, { action: "password_changed", detail: "changed their password" });
  });
  return { email: caller.email };
}

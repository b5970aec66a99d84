import { v7 as uuid } from "uuid";
import type { DeviceLogin } from "@/server/db/generated/client";
import { lockUser } from "@/server/db/locks";
import { authorizeProject, type Ctx, type Person } from "@/server/engine/calls/caller";
import { noCredential } from "@/server/engine/calls/procedure";
import { withLock } from "@/server/engine/lock";
import { countTry, requireTriesLeft } from "@/server/features/accounts/limit-tries";
import { recordForAccount } from "@/server/features/team/audit-log";
import { changeProject } from "@/server/features/team/change-project";
import type { ApproveLoginInput, CodeInput, DeviceView, WaitingLogin } from "@/server/features/team/wire";
import { badField } from "@/server/protocol/request-error";
import { CODE_SECONDS, readCode } from "./codes";
import { deviceView } from "./own-devices";

// The person's side of a login. Each call takes the code, so each counts a wrong one.

export const MOST_WRONG_CODES = 10;

const waiting = (code: string) => ({ code, refused: false, expires_at: { gt: new Date() } });

const wrongCode = () =>
  badField(
    ["code"],
    "No login is waiting with this code. Check it, or start again in your terminal for a new one.",
  );

function requireLogin({ app: { db }, caller }: Ctx<Person>, typed: string): Promise<DeviceLogin> {
  const subject = `codes of ${caller.id}`;
  return withLock(subject, async () => {
    await requireTriesLeft(db, "wrong codes", new Map([[subject, MOST_WRONG_CODES]]));
    const login = await db.prisma.deviceLogin.findUnique({ where: waiting(readCode(typed)) });
    if (login) return login;
    await countTry(db, [subject]);
    throw wrongCode();
  });
}

function waitingLogin({ device, expires_at }: DeviceLogin): WaitingLogin {
  return { device, started_at: new Date(expires_at.getTime() - CODE_SECONDS * 1000).toISOString() };
}

export async function findLogin(ctx: Ctx<Person>, { code }: CodeInput): Promise<WaitingLogin> {
  return waitingLogin(await requireLogin(ctx, code));
}

/** Under the project's lock and the person's, so that no key is made after a removal or a recovery ended the rest. */
export async function approveLogin(ctx: Ctx<Person>, input: ApproveLoginInput): Promise<DeviceView> {
  const { caller } = ctx;
  const { project_id } = input;
  authorizeProject(ctx, project_id);
  const { code, hash, device } = await requireLogin(ctx, input.code);
  return changeProject(ctx, project_id, async (tx, audit) => {
    await lockUser(tx, caller.id);
    if ((await tx.session.count({ where: { id: caller.session_id } })) === 0) throw noCredential();
    if ((await tx.deviceLogin.deleteMany({ where: waiting(code) })).count === 0) throw wrongCode();
    const key = await tx.agentKey.create({
      data: { id: uuid(), project_id, name: device, hash, created_by: caller.name, person_id: caller.id },
      include: { project: true },
    });
    await audit("login_approved", key.id, `approved a login, which made their personal key ${device}`);
    return deviceView(key);
  });
}

export async function refuseLogin(ctx: Ctx<Person>, input: CodeInput): Promise<WaitingLogin> {
  const login = await requireLogin(ctx, input.code);
  await ctx.app.db.prisma.$transaction(async (tx) => {
    const { count } = await tx.deviceLogin.updateMany({
      where: waiting(login.code),
      data: { refused: true },
    });
    if (count === 0) throw wrongCode();
    await recordForAccount(tx, ctx.caller.id, "login_refused", `refused a login from ${login.device}`);
  });
  return waitingLogin(login);
}

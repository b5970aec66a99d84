import type { App } from "@/server/engine/app";
import { withLock } from "@/server/engine/lock";
import { countTry, requireTriesLeft, TooManyTries } from "@/server/features/accounts/limit-tries";
import type { LoginOutcome, StartedLogin, StartLoginInput } from "@/server/features/team/wire";
import { refuse } from "@/server/protocol/request-error";
import { CODE_SECONDS, newCode } from "./codes";

// The device's side of a login. Nobody is signed in here, and no secret is sent either way.

/** A whole team may log in from behind one address. */
export const MOST_LOGINS = { fromAddress: 60, waiting: 5000 };

export function startLogin(app: App, address: string, input: StartLoginInput): Promise<StartedLogin> {
  const subject = `logins from ${address}`;
  app.db.assertWritable();
  return withLock(subject, async () => {
    await requireTriesLeft(app.db, "logins from this address", new Map([[subject, MOST_LOGINS.fromAddress]]));
    await countTry(app.db, [subject]);
    return addLogin(app, input);
  });
}

async function addLogin({ db: { prisma } }: App, { key_hash: hash, device }: StartLoginInput) {
  await prisma.deviceLogin.deleteMany({ where: { expires_at: { lte: new Date() } } });
  if ((await prisma.deviceLogin.count()) >= MOST_LOGINS.waiting)
    throw new TooManyTries("logins are waiting on this server", CODE_SECONDS);

  const data = { code: newCode(), hash, device, expires_at: new Date(Date.now() + CODE_SECONDS * 1000) };
  const isNew =
    !(await prisma.agentKey.findUnique({ where: { hash } })) &&
    (await prisma.deviceLogin.createMany({ data, skipDuplicates: true })).count === 1;
  if (!isNew) refuse("Each login needs a new key. Make one, and start again.");
  return { code: data.code, expires_in_seconds: CODE_SECONDS };
}

export async function loginOutcome({ db: { prisma } }: App, hash: string): Promise<LoginOutcome> {
  // In this order, since an approval replaces the login with the key.
  const login = await prisma.deviceLogin.findUnique({ where: { hash, expires_at: { gt: new Date() } } });
  if (login) return { outcome: login.refused ? "refused" : "waiting" };
  const key = await prisma.agentKey.findUnique({ where: { hash, person_id: { not: null } } });
  if (!key) return { outcome: "expired" };
  return { outcome: key.revoked_at ? "refused" : "approved" };
}

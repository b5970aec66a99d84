import type { App } from "@/server/engine/app";
import { isSameSecret, sign } from "@/server/engine/secrets";
import { deciderIn } from "@/server/engine/store/access";
import { itemPath, type LinkedAlarm } from "@/server/features/escalation/wire/inbox";
import { RequestError } from "@/server/protocol/request-error";
import type { ItemReason } from "@/server/protocol/run/records";
import { acknowledged } from "./assignment";
import { findAlarm } from "./queries";
import { updateItem } from "./update-item";

type Claim = [alarmId: string, personId: string, sentAt: number];

const PURPOSE = "acknowledge";
const VALID_MS = 7 * 24 * 3_600_000;

/** The token is in the fragment, which reaches no log, proxy or link preview. */
export function acknowledgeLink(app: App, ...claim: Claim): string {
  const text = Buffer.from(JSON.stringify(claim)).toString("base64url");
  return `${app.url}/acknowledge#${text}.${sign(app.secret, PURPOSE, text)}`;
}

async function openLink(app: App, token: string) {
  const [text = ""] = token.split(".");
  if (!isSameSecret(token, `${text}.${sign(app.secret, PURPOSE, text)}`)) {
    throw new RequestError(
      "not_found",
      "This link is damaged or incomplete. Sign in to find the alarm in the inbox.",
    );
  }
  const [alarmId, personId, sentAt]: Claim = JSON.parse(Buffer.from(text, "base64url").toString());
  const item = Date.now() - sentAt < VALID_MS ? await findAlarm(app.db, alarmId) : null;
  const person = item && deciderIn(await app.access.project(item.project_id), personId);
  if (!item || !person)
    throw new RequestError("not_found", "This link has expired. Sign in to see the inbox.");
  return { item, person };
}

export async function readLink(app: App, { token }: { token: string }): Promise<LinkedAlarm> {
  const { item, person } = await openLink(app, token);
  return {
    reason: item.reason as ItemReason,
    path: itemPath(item),
    recipient: person.name,
    closed: item.closed_at !== null,
    acknowledged_by: item.acknowledged_by,
  };
}

/** A link never takes an alarm from someone who has acknowledged it, nor puts their deadline off. */
export async function acknowledgeByLink(app: App, input: { token: string }): Promise<LinkedAlarm> {
  const { item, person } = await openLink(app, input.token);
  if (!item.closed_at && !item.acknowledged_at) {
    app.db.assertWritable();
    await updateItem(app, item, {
      rule: (current, _, now) =>
        current.acknowledged_at
          ? { assignment: current, occasion: null }
          : acknowledged(current, person, now),
      entry: {
        actor_id: person.id,
        actor_name: person.name,
        action: "item_acknowledged",
        detail: "acknowledged an item by the link in its alarm, without signing in",
      },
    });
  }
  return readLink(app, input);
}

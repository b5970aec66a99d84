import { isIP } from "node:net";
import type { Channel as ChannelRow } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import { hostOf } from "@/server/features/escalation/senders/addresses";
import { send } from "@/server/features/escalation/senders/send";
import type { Message, SendResult, Target } from "@/server/features/escalation/senders/types";
import {
  CHANNEL_LABELS,
  type ChannelChoice,
  type ChannelKind,
  type ChannelView,
} from "@/server/features/escalation/wire/channels";
import { OutcomeKind } from "@/server/protocol/run/outcomes";
import { unseal } from "./sealed";

export type Address = Pick<Target, "url" | "secret" | "from">;
/** `address` is null where the server's secret has changed since the channel was added. */
export type Channel = Omit<ChannelView, "deliveries"> & { address: Address | null };

/** Each outcome once, and in their usual order. */
export const outcomesIn = (names: string[]) => OutcomeKind.options.filter((kind) => names.includes(kind));

const choiceIn = (events: string[]) => ({ alarms: events.includes("alarms"), outcomes: outcomesIn(events) });

export function choiceOf({ alarms, outcomes }: ChannelRow): ChannelChoice {
  return { alarms, outcomes: outcomesIn(outcomes.split(",")) };
}

export function fromEnvironment({ env }: App): Channel[] {
  const channel = (
    kind: ChannelKind,
    url: string | undefined,
    events: string[],
    rest: Omit<Address, "url"> = {},
  ): Channel[] => {
    if (!url) return [];
    const shown = { id: kind, kind, name: CHANNEL_LABELS[kind], host: new URL(url).host };
    return [
      { ...shown, source: "environment", disabled: false, ...choiceIn(events), address: { url, ...rest } },
    ];
  };
  return [
    ...channel("slack", env.COUNTERSIGN_SLACK_URL, env.COUNTERSIGN_SLACK_EVENTS),
    ...channel("webhook", env.COUNTERSIGN_WEBHOOK_URL, env.COUNTERSIGN_WEBHOOK_EVENTS, {
      secret: env.COUNTERSIGN_WEBHOOK_SECRET,
    }),
    ...channel("mail", env.SMTP_URL, env.COUNTERSIGN_MAIL_EVENTS, { from: env.COUNTERSIGN_MAIL_FROM }),
  ];
}

function fromRow(app: App, row: ChannelRow): Channel {
  const { id, kind, name, host, sealed, disabled_at } = row;
  const address = JSON.parse(unseal(app.secret, id, sealed) ?? "null");
  return {
    id,
    kind: kind as ChannelKind,
    name,
    host,
    source: "project",
    disabled: disabled_at !== null,
    ...choiceOf(row),
    address,
  };
}

/** Remembered like the project itself, so that parking or deciding asks the database nothing. */
export async function channelsOf(app: App, project_id: string): Promise<Channel[]> {
  const channels = await app.access.remember(`channels ${project_id}`, async () => {
    const rows = await app.db.prisma.channel.findMany({ where: { project_id }, orderBy: { id: "asc" } });
    return [...fromEnvironment(app), ...rows.map((row) => fromRow(app, row))];
  });
  return channels ?? [];
}

/** The channels that are on, and take alarms or this outcome. */
export async function channelsFor(
  app: App,
  projectId: string,
  what: "alarms" | OutcomeKind,
): Promise<Channel[]> {
  const channels = await channelsOf(app, projectId);
  return channels.filter(
    ({ disabled, alarms, outcomes }) => !disabled && (what === "alarms" ? alarms : outcomes.includes(what)),
  );
}

function defaultSender(app: App): string {
  const host = hostOf(app.url);
  return `Countersign <countersign@${isIP(host) ? "localhost" : host}>`;
}

/** One attempt. A project's channel is turned off when its receiver is gone, and on when it answers again. */
export async function sendOn(
  app: App,
  channel: Channel,
  message: Message,
  signal: AbortSignal,
): Promise<SendResult> {
  const { id, kind, source, address } = channel;
  if (!address) {
    const detail = "This channel was stored under another COUNTERSIGN_SECRET. Remove it and add it again.";
    return { outcome: "lasting", detail };
  }
  const from = address.from ?? app.env.COUNTERSIGN_MAIL_FROM ?? defaultSender(app);
  const guarded = source === "project" && !app.env.COUNTERSIGN_PRIVATE_CHANNELS;
  const result = await send({ ...address, kind, from, guarded }, message, signal);
  if (source === "project" && result.outcome === (channel.disabled ? "delivered" : "gone")) {
    await app.db.prisma.channel.updateMany({
      where: { id },
      data: { disabled_at: channel.disabled ? null : new Date() },
    });
    app.changes.signal("access");
  }
  return result;
}

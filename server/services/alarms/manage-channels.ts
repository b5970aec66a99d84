import { v7 as uuid } from "uuid";
import { hostOf, isPrivateLiteral, PrivateAddress, pointsAtLoopback } from "@/server/alarms/addresses";
import { isUuid } from "@/server/protocol/ids";
import { badField, Refusal } from "@/server/protocol/refusal";
import type { AddChannelInput, ChannelInput, ChannelTest } from "@/server/protocol/wire/channels";
import { type App, admitToProject, type Ctx, notFound, type Person } from "@/server/services/context";
import { once } from "@/server/services/once";
import type { Channel as ChannelRow, Prisma } from "@/server/store/generated/client";
import { type Address, channelsOf, sendOn } from "./channels";
import { seal } from "./sealed";

const MOST_CHANNELS = 20;

function loopbackWarning({ url }: App): string | null {
  if (!pointsAtLoopback(url)) return null;
  return `Links in alarms point at ${url}, which opens only on the server's own machine. Set COUNTERSIGN_URL to an address that a phone can reach.`;
}

export async function listChannels(ctx: Ctx<Person>, { project_id }: { project_id: string }) {
  admitToProject(ctx, project_id);
  const channels = await channelsOf(ctx.app, project_id);
  return { items: channels.map(({ address: _, ...shown }) => shown) };
}

function checkedAddress({ env }: App, { kind, secret, from, ...input }: AddChannelInput): Address {
  const url = new URL(input.url);
  const schemes = kind === "mail" ? ["smtp:", "smtps:"] : ["https:", "http:"];
  if (!schemes.includes(url.protocol) || !url.hostname) {
    throw badField(["url"], `The address must start with ${schemes.join("// or ")}// and name a host.`);
  }
  // The mail library reads a query as options, some of which name a proxy or a program.
  if (kind === "mail" && (url.search || url.hash || url.pathname.length > 1)) {
    throw badField(
      ["url"],
      "Give only the login, host and port, such as smtps://user:password@mail.example.com.",
    );
  }
  // Only an early answer. The check that counts is made on each connection.
  if (!env.COUNTERSIGN_PRIVATE_CHANNELS && isPrivateLiteral(hostOf(url.href))) {
    throw badField(["url"], new PrivateAddress().message);
  }
  if (kind === "webhook" && !secret) throw badField(["secret"], "A webhook needs a signing secret.");
  return { url: url.href, secret, from };
}

function audit(tx: Prisma.TransactionClient, by: Person, verb: "added" | "removed", channel: ChannelRow) {
  const { id: target, project_id, kind, name, host } = channel;
  const entry = {
    action: `channel_${verb}`,
    detail: `${verb} the ${kind} channel ${name} (${host})`,
    target,
  };
  return tx.auditEntry.create({
    data: { ...entry, id: uuid(), at: new Date(), project_id, actor_id: by.id, actor_name: by.name },
  });
}

export async function addChannel(ctx: Ctx<Person>, input: AddChannelInput): Promise<{ id: string }> {
  const { app, caller } = ctx;
  const { project_id, kind, name } = input;
  admitToProject(ctx, project_id);
  const address = checkedAddress(app, input);
  const added = await once(ctx, async (tx) => {
    if ((await tx.channel.count({ where: { project_id } })) >= MOST_CHANNELS) {
      throw new Refusal("not_allowed", `A project has at most ${MOST_CHANNELS} channels. Remove one first.`);
    }
    const id = uuid();
    const sealed = seal(app.secret, id, JSON.stringify(address));
    const data = { id, project_id, kind, name, host: new URL(address.url).host, sealed };
    await audit(tx, caller, "added", await tx.channel.create({ data }));
    return { id };
  });
  app.changes.signal("access");
  return added;
}

export async function removeChannel(
  ctx: Ctx<Person>,
  { project_id, id }: ChannelInput,
): Promise<{ id: string }> {
  admitToProject(ctx, project_id);
  if (
    (await channelsOf(ctx.app, project_id)).some(
      (channel) => channel.id === id && channel.source === "environment",
    )
  ) {
    throw new Refusal("not_allowed", "This channel comes from the server's environment. Ask its operator.");
  }
  await once(ctx, async (tx) => {
    const channel = isUuid(id) && (await tx.channel.findUnique({ where: { id, project_id } }));
    if (!channel) throw notFound("channel");
    await tx.channel.deleteMany({ where: { id } });
    await audit(tx, ctx.caller, "removed", channel);
  });
  ctx.app.changes.signal("access");
  return { id };
}

/** Goes the way that an alarm does. Mail goes to whoever asks. */
export async function testChannel(ctx: Ctx<Person>, { project_id, id }: ChannelInput): Promise<ChannelTest> {
  const { app, caller, signal = new AbortController().signal } = ctx;
  admitToProject(ctx, project_id);
  const channel = (await channelsOf(app, project_id)).find((each) => each.id === id);
  if (!channel) throw notFound("channel");
  const { name } = await app.access.project(project_id);
  const message = {
    id: `test_${uuid()}`,
    type: "channel.test",
    at: new Date(),
    to: caller,
    subject: "A test from Countersign",
    lines: [
      `${caller.name} tested this channel. Alarms of the project ${name} arrive here. Nothing needs doing.`,
    ],
    links: [{ label: "Open the inbox", url: `${app.url}/` }],
    data: { project_id, url: `${app.url}/` },
  };
  const { outcome, detail } = await sendOn(app, channel, message, signal);
  return { ok: outcome === "delivered", detail, warning: loopbackWarning(app) };
}

import { v7 as uuid } from "uuid";
import { isLoopback } from "@/local/loopback";
import type { Channel as ChannelRow } from "@/server/db/generated/client";
import type { Transaction } from "@/server/db/locks";
import type { App } from "@/server/engine/app";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { outcomeDeliveries } from "@/server/features/escalation/outcomes/outcome-deliveries";
import { hostOf, isPrivateLiteral, PrivateAddress } from "@/server/features/escalation/senders/addresses";
import {
  type AddChannelInput,
  ALARMS_ALONE,
  type ChangeChannelInput,
  type ChannelChoice,
  type ChannelInput,
  type ChannelTest,
  choiceText,
  takesNothing,
} from "@/server/features/escalation/wire/channels";
import { changeProject } from "@/server/features/team/change-project";
import { isUuid } from "@/server/protocol/ids";
import { badField, refuse } from "@/server/protocol/request-error";
import { type Address, channelsOf, choiceOf, fromEnvironment, outcomesIn, sendOn } from "./channels";
import { seal } from "./sealed";

const MOST_CHANNELS = 20;

function loopbackWarning({ url }: App): string | null {
  if (!isLoopback(url)) return null;
  return `Links in messages point at ${url}, which opens only on the server's own machine. Set COUNTERSIGN_URL to an address that a phone can reach.`;
}

export async function listChannels(ctx: Ctx<Person>, { project_id }: { project_id: string }) {
  authorizeProject(ctx, project_id);
  const channels = await channelsOf(ctx.app, project_id);
  const items = channels.map(async ({ address: _, ...shown }) => ({
    ...shown,
    deliveries: await outcomeDeliveries(ctx.app.db, project_id, shown.id),
  }));
  return { items: await Promise.all(items) };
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

/** The columns for what was chosen, over what the channel had. */
function chosenColumns(
  had: ChannelChoice,
  { alarms = had.alarms, outcomes = had.outcomes }: Partial<ChannelChoice>,
) {
  if (takesNothing({ alarms, outcomes }))
    throw badField(["outcomes"], "A channel needs alarms, or at least one outcome.");
  return { alarms, outcomes: outcomesIn(outcomes).join() };
}

const nameOf = ({ kind, name, host }: ChannelRow) => `the ${kind} channel ${name} (${host})`;

export function addChannel(ctx: Ctx<Person>, input: AddChannelInput): Promise<{ id: string }> {
  const { app } = ctx;
  const { project_id, kind, name } = input;
  return changeProject(ctx, project_id, async (tx, audit) => {
    const address = checkedAddress(app, input);
    const others = await tx.channel.findMany({ where: { project_id } });
    if (others.length >= MOST_CHANNELS)
      refuse(`A project has at most ${MOST_CHANNELS} channels. Remove one first.`);
    // Deliveries are told apart by their channel's name.
    if ([...fromEnvironment(app), ...others].some((other) => other.name === name)) {
      throw badField(["name"], "Another channel has this name.");
    }
    const id = uuid();
    const sealed = seal(app.secret, id, JSON.stringify(address));
    const data = { id, project_id, kind, name, host: new URL(address.url).host, sealed };
    const added = await tx.channel.create({ data: { ...data, ...chosenColumns(ALARMS_ALONE, input) } });
    await audit("channel_added", id, `added ${nameOf(added)}, for ${choiceText(choiceOf(added))}`);
    return { id };
  });
}

async function requireOwn(app: App, tx: Transaction, { project_id, id }: ChannelInput): Promise<ChannelRow> {
  if (fromEnvironment(app).some((channel) => channel.id === id))
    refuse("This channel comes from the server's environment. Ask its operator.");
  const channel = isUuid(id) && (await tx.channel.findUnique({ where: { id, project_id } }));
  if (!channel) throw notFound("channel");
  return channel;
}

export function changeChannel(ctx: Ctx<Person>, input: ChangeChannelInput): Promise<{ id: string }> {
  return changeProject(ctx, input.project_id, async (tx, audit) => {
    const channel = await requireOwn(ctx.app, tx, input);
    const { id } = channel;
    const changed = await tx.channel.update({ where: { id }, data: chosenColumns(choiceOf(channel), input) });
    const [before, after] = [channel, changed].map((row) => choiceText(choiceOf(row)));
    if (before !== after)
      await audit("channel_changed", id, `set ${nameOf(channel)} to get ${after} (before: ${before})`);
    return { id };
  });
}

export function removeChannel(ctx: Ctx<Person>, input: ChannelInput): Promise<{ id: string }> {
  return changeProject(ctx, input.project_id, async (tx, audit) => {
    const { id } = await requireOwn(ctx.app, tx, input);
    await audit("channel_removed", id, `removed ${nameOf(await tx.channel.delete({ where: { id } }))}`);
    return { id };
  });
}

/** Goes the way that an alarm does. Mail goes to whoever asks. */
export async function testChannel(ctx: Ctx<Person>, { project_id, id }: ChannelInput): Promise<ChannelTest> {
  const { app, caller, signal = new AbortController().signal } = ctx;
  authorizeProject(ctx, project_id);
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
      `${caller.name} tested this channel. From the project ${name}, it gets: ${choiceText(channel)}. Nothing needs doing.`,
    ],
    links: [{ label: "Open the inbox", url: `${app.url}/` }],
    data: { project_id, url: `${app.url}/` },
  };
  const { outcome, detail } = await sendOn(app, channel, message, signal);
  return { ok: outcome === "delivered", detail, warning: loopbackWarning(app) };
}

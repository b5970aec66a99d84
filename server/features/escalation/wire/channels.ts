import { z } from "zod";
import { Id, Label } from "@/server/protocol/fields";

export const ChannelKind = z.enum(["slack", "webhook", "mail"]);
export type ChannelKind = z.infer<typeof ChannelKind>;

export const CHANNEL_LABELS: Record<ChannelKind, string> = {
  slack: "Slack",
  webhook: "Webhook",
  mail: "Mail",
};

export const ProjectChannels = z.strictObject({ project_id: Id });
export const ChannelInput = ProjectChannels.extend({ id: Id });
export type ChannelInput = z.infer<typeof ChannelInput>;

export const AddChannelInput = ProjectChannels.extend({
  kind: ChannelKind,
  name: Label.max(80).regex(/^\P{Cc}*$/u, "must not hold control characters"),
  url: z.url("must be a whole address, with its scheme").max(2000),
  secret: z
    .string()
    .regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, "must be whsec_ followed by 24 to 64 bytes in base64")
    .refine((secret) => secret.slice("whsec_".length).length % 4 === 0, "must be padded base64")
    .nullish()
    .describe("A webhook's signing secret."),
  from: z.email("must be an email address").max(254).nullish().describe("The sender of mail."),
});
export type AddChannelInput = z.infer<typeof AddChannelInput>;

export const ChannelView = z
  .object({
    id: z.string(),
    kind: ChannelKind,
    name: z.string(),
    host: z.string(),
    source: z.enum(["environment", "project"]),
    disabled: z.boolean().describe("The receiver answered 410. A test that passes turns it on again."),
  })
  .meta({ id: "Channel" });
export type ChannelView = z.infer<typeof ChannelView>;

export const ChannelTest = z.object({ ok: z.boolean(), detail: z.string(), warning: z.string().nullable() });
export type ChannelTest = z.infer<typeof ChannelTest>;

import { z } from "zod";
import { Id, Label } from "@/server/protocol/fields";
import { OutcomeKind } from "@/server/protocol/run/outcomes";
import { Delivery } from "./inbox";

export const ChannelKind = z.enum(["slack", "webhook", "mail"]);
export type ChannelKind = z.infer<typeof ChannelKind>;

export const CHANNEL_LABELS: Record<ChannelKind, string> = {
  slack: "Slack",
  webhook: "Webhook",
  mail: "Mail",
};

export const OUTCOME_LABELS: Record<OutcomeKind, string> = {
  approved: "Approved",
  sent_back: "Sent back",
  signed: "Signed",
  revoked: "Revoked",
  ended: "Ended",
};

const ChannelChoice = z.object({
  alarms: z.boolean().describe("It is sent alarms."),
  outcomes: z.array(OutcomeKind).max(100).describe("The outcomes of runs that it is sent."),
});
export type ChannelChoice = z.infer<typeof ChannelChoice>;

export const ALARMS_ALONE: ChannelChoice = { alarms: true, outcomes: [] };

export const takesNothing = ({ alarms, outcomes }: ChannelChoice) => !alarms && outcomes.length === 0;

/** Such as "alarms, signed, revoked". */
export function choiceText({ alarms, outcomes }: ChannelChoice): string {
  return [...(alarms ? ["Alarms"] : []), ...outcomes.map((kind) => OUTCOME_LABELS[kind])]
    .join(", ")
    .toLowerCase();
}

export const ProjectChannels = z.strictObject({ project_id: Id });
export const ChannelInput = ProjectChannels.extend({ id: Id });
export type ChannelInput = z.infer<typeof ChannelInput>;

/** What is left out stays as it is. */
export const ChangeChannelInput = ChannelInput.extend(ChannelChoice.partial().shape);
export type ChangeChannelInput = z.infer<typeof ChangeChannelInput>;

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
  ...ChannelChoice.partial().shape,
});
export type AddChannelInput = z.infer<typeof AddChannelInput>;

export const OutcomeDelivery = Delivery.extend({ occasion: OutcomeKind, run_id: z.string() }).meta({
  id: "OutcomeDelivery",
});
export type OutcomeDelivery = z.infer<typeof OutcomeDelivery>;

export const ChannelView = z
  .object({
    id: z.string(),
    kind: ChannelKind,
    name: z.string(),
    host: z.string(),
    source: z.enum(["environment", "project"]),
    disabled: z.boolean().describe("The receiver answered 410. A test that passes turns it on again."),
    ...ChannelChoice.shape,
    deliveries: z
      .array(OutcomeDelivery)
      .describe(
        "Of outcomes, newest first: up to 20 that failed in the last 7 days, and the newest 20 others.",
      ),
  })
  .meta({ id: "Channel" });
export type ChannelView = z.infer<typeof ChannelView>;

export const ChannelTest = z.object({ ok: z.boolean(), detail: z.string(), warning: z.string().nullable() });
export type ChannelTest = z.infer<typeof ChannelTest>;

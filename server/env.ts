import { delimiter, resolve } from "node:path";
import { z } from "zod";
import { dataFolder, readVariables, type Variables } from "@/local/data-folder";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { OutcomeKind } from "@/server/protocol/run/outcomes";
import { DEFAULT_ROUND_CAP, RoundCapText } from "@/server/protocol/settings";

function wholeNumber(least: number, most: number) {
  const rule = `must be a whole number from ${least} to ${most}`;
  return z
    .string()
    .trim()
    .regex(/^\d+$/, rule)
    .transform(Number)
    .pipe(z.number().min(least, rule).max(most, rule));
}

const list = (separator: string) =>
  z.string().transform((text) => text.split(separator).flatMap((item) => item.trim() || []));
const EVENTS = ["alarms", ...OutcomeKind.options];
const channelEvents = list(",")
  .refine(
    (names) => names.length > 0 && names.every((name) => EVENTS.includes(name)),
    `must list some of ${EVENTS.join(", ")}, with commas between them`,
  )
  .default(["alarms"]);
const webAddress = z.url({ protocol: /^https?$/, error: "must be an http or https address" });
const secret = z.string().min(32, "must be 32 characters or more");

const Settings = z
  .object({
    PORT: wholeNumber(0, 65_535).default(4100),
    HOST: z.string().default("127.0.0.1"),
    COUNTERSIGN_URL: webAddress.transform((address) => new URL(address).origin).optional(),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, "must start with postgresql://")
      .optional(),
    COUNTERSIGN_SECRET: secret.optional(),
    COUNTERSIGN_LOG: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),

    COUNTERSIGN_REVIEWERS: list(",").default([]),
    COUNTERSIGN_REVIEW_COMMAND: z.string().optional(),
    COUNTERSIGN_REVIEW_TIMEOUT: wholeNumber(1, 3600).default(300),
    COUNTERSIGN_REVIEW_CONCURRENCY: wholeNumber(1, 1000).default(16),
    COUNTERSIGN_PLANNER: z
      .string()
      .trim()
      .refine((entry) => !entry.includes(","), "must name one model")
      .optional(),
    COUNTERSIGN_BUILDER_STEPS: wholeNumber(3, 1000).default(30),
    COUNTERSIGN_WORKSPACES: list(delimiter)
      .transform((folders) => folders.map((folder) => resolve(folder)))
      .default([]),
    AGENT_TEAM_MAX_REVIEW_ROUNDS: RoundCapText.default(DEFAULT_ROUND_CAP),

    COUNTERSIGN_WORKER: z.stringbool("must be on or off").default(true),
    COUNTERSIGN_JOBS_TOKEN: secret.optional(),

    COUNTERSIGN_WEBHOOK_URL: webAddress.optional(),
    COUNTERSIGN_WEBHOOK_SECRET: z
      .string()
      .regex(/^whsec_[A-Za-z0-9+/]+=*$/, "must be whsec_ followed by base64")
      .optional(),
    COUNTERSIGN_WEBHOOK_EVENTS: channelEvents,
    COUNTERSIGN_SLACK_URL: webAddress.optional(),
    COUNTERSIGN_SLACK_EVENTS: channelEvents,
    SMTP_URL: z.url({ protocol: /^smtps?$/, error: "must be an smtp or smtps address" }).optional(),
    COUNTERSIGN_MAIL_FROM: z.string().optional(),
    COUNTERSIGN_MAIL_EVENTS: channelEvents,
    COUNTERSIGN_PRIVATE_CHANNELS: z.stringbool("must be on or off").default(false),

    COUNTERSIGN_OIDC_ISSUER: webAddress.optional(),
    COUNTERSIGN_OIDC_CLIENT_ID: z.string().optional(),
    COUNTERSIGN_OIDC_CLIENT_SECRET: z.string().optional(),
    COUNTERSIGN_OIDC_NAME: z.string().default("single sign-on"),
    COUNTERSIGN_TRUST_PROXY: z.stringbool("must be on or off").default(false),

    COUNTERSIGN_ADMIN_EMAIL: z.email("must be an email address").optional(),
    COUNTERSIGN_ADMIN_PASSWORD: z.string().min(8, "must be 8 characters or more").max(128).optional(),
    COUNTERSIGN_KEY: secret.optional(),
  })
  .superRefine((settings, context) => {
    const needs = (given: keyof typeof settings, needed: keyof typeof settings) => {
      if (settings[given] === undefined || settings[needed] !== undefined) return;
      context.addIssue({ code: "custom", path: [needed], message: `is required with ${given}` });
    };
    needs("COUNTERSIGN_WEBHOOK_URL", "COUNTERSIGN_WEBHOOK_SECRET");
    needs("COUNTERSIGN_OIDC_ISSUER", "COUNTERSIGN_OIDC_CLIENT_ID");
    needs("COUNTERSIGN_OIDC_ISSUER", "COUNTERSIGN_OIDC_CLIENT_SECRET");
    needs("DATABASE_URL", "COUNTERSIGN_SECRET");
    needs("COUNTERSIGN_ADMIN_EMAIL", "COUNTERSIGN_ADMIN_PASSWORD");
    needs("COUNTERSIGN_ADMIN_PASSWORD", "COUNTERSIGN_ADMIN_EMAIL");
  });

export function readEnv(environment: Variables = process.env) {
  const variables = readVariables(environment);
  const parsed = Settings.safeParse(variables);
  if (!parsed.success) throw new Error(`Bad setting. ${describeIssues(issuesOf(parsed.error))}.`);
  // Vendors' keys and base URLs stay in `variables`, under the names that their makers gave them.
  return { ...parsed.data, variables, folder: dataFolder(environment) };
}

export type Env = ReturnType<typeof readEnv>;

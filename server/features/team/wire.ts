import { z } from "zod";
import { PersonRef, Role } from "@/server/protocol/actor";
import { Id, Label } from "@/server/protocol/fields";
import { PageInput } from "@/server/protocol/paging";
import { Reviewer } from "@/server/protocol/review/reply";
import { ProjectSettings } from "@/server/protocol/settings";
import { Sha256 } from "@/server/protocol/stored-fields";

export const Name = Label.regex(
  /^[^\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]*$/u,
  "must not hold control characters",
);
export const Email = z.email("must be an email address").max(254).toLowerCase();
export const Password = z.string().min(8, "must be 8 characters or more").max(128);

export const InProject = z.strictObject({ project_id: Id });
export type InProject = z.infer<typeof InProject>;
export const ProjectPageInput = InProject.extend(PageInput.shape);
export type ProjectPageInput = z.infer<typeof ProjectPageInput>;

export const Gone = z.object({ id: z.string() });

export const ProjectView = z.object({ id: z.string(), name: z.string(), role: Role });
export const MemberView = z.object({ id: z.string(), name: z.string(), email: z.string(), role: Role });
export type MemberView = z.infer<typeof MemberView>;

export const SelfView = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  has_password: z.boolean(),
  projects: z.array(ProjectView),
});

export const InviteInput = InProject.extend({
  email: Email,
  role: Role,
  expires_in_days: z.int().min(1).max(30).default(7),
});
export type InviteInput = z.infer<typeof InviteInput>;

export const InvitationView = z.object({
  id: z.string(),
  email: z.string(),
  role: Role,
  invited_by: z.string(),
  expires_at: z.string(),
});
export type InvitationView = z.infer<typeof InvitationView>;

export const LinkInput = z.strictObject({ token: z.string().max(600) });

/** What a link to /welcome is for. */
export const LinkView = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("first_admin") }),
  z.object({ kind: z.literal("recovery"), email: z.string() }),
  InvitationView.extend({
    kind: z.literal("invitation"),
    project: z.string(),
    has_account: z.boolean(),
    /** The caller is signed in as the invited person. */
    signed_in: z.boolean(),
  }),
]);
export type LinkView = z.infer<typeof LinkView>;

export const KeyView = z.object({
  id: z.string(),
  name: z.string(),
  created_at: z.string(),
  created_by: z.string().nullable(),
  revoked_at: z.string().nullable(),
  person: PersonRef.nullable().describe("Whose it is, for a key from `countersign login`."),
  trusted: z.boolean().describe("Its evidence counts where the project has `require_trusted_evidence`."),
});
export type KeyView = z.infer<typeof KeyView>;

/** Without the defaults, which would reset every setting that a change leaves out. */
const changeable = Object.fromEntries(
  Object.entries(ProjectSettings.shape).map(([name, setting]) => [name, setting.unwrap().optional()]),
) as unknown as {
  [Name in keyof ProjectSettings]: z.ZodOptional<z.ZodType<ProjectSettings[Name], ProjectSettings[Name]>>;
};

export const UpdateSettingsInput = InProject.extend(changeable);
export type UpdateSettingsInput = z.infer<typeof UpdateSettingsInput>;

export const SettingsView = z.object({
  settings: ProjectSettings,
  tokens_spent_today: z.int().describe("Towards `daily_token_budget`, since midnight UTC."),
  /** What the operator has set up for every project. */
  server: z.object({ reviewers: z.array(Reviewer), max_review_rounds: z.int() }),
});
export type SettingsView = z.infer<typeof SettingsView>;

/** Whatever is not listed here is something that a person did to a run. */
export const AUDIT_ACTIONS = {
  sign_ins: [
    "signed_in",
    "sign_in_failed",
    "password_changed",
    "account_linked",
    "recovery_started",
    "account_recovered",
  ],
  people: [
    "person_invited",
    "invitation_revoked",
    "person_joined",
    "role_changed",
    "person_removed",
    "name_changed",
  ],
  keys: ["key_created", "key_revoked", "key_trusted", "key_untrusted", "login_approved", "login_refused"],
  settings: [
    "project_created",
    "project_renamed",
    "settings_changed",
    "channel_added",
    "channel_changed",
    "channel_removed",
    "reviewers_tested",
  ],
  purges: ["run_purged"],
} as const;
export type AuditAction = (typeof AUDIT_ACTIONS)[keyof typeof AUDIT_ACTIONS][number];

export const AuditTopic = z.enum(["sign_ins", "people", "keys", "settings", "purges", "decisions"]);
export type AuditTopic = z.infer<typeof AuditTopic>;

export const AuditInput = ProjectPageInput.extend({ topic: AuditTopic.nullish() });
export type AuditInput = z.infer<typeof AuditInput>;

export const AuditView = z.object({
  id: z.string(),
  at: z.string(),
  actor_id: z.string().nullable(),
  actor_name: z.string(),
  topic: AuditTopic,
  action: z.string(),
  target: z.string().nullable(),
  detail: z.string().describe("What the actor did, to follow their name."),
});
export type AuditView = z.infer<typeof AuditView>;

export const KeyHashInput = z.strictObject({
  key_hash: Sha256.describe("The SHA-256, in hex, of a random key that the device has made and keeps."),
});

export const StartLoginInput = KeyHashInput.extend({ device: Name.max(64) });
export type StartLoginInput = z.infer<typeof StartLoginInput>;

export const StartedLogin = z.object({
  code: z.string().describe("For the person to type on the page `/device`."),
  expires_in_seconds: z.int(),
});
export type StartedLogin = z.infer<typeof StartedLogin>;

export const LoginOutcome = z.object({ outcome: z.enum(["waiting", "approved", "refused", "expired"]) });
export type LoginOutcome = z.infer<typeof LoginOutcome>;

export const CodeInput = z.strictObject({ code: z.string().max(40) });
export type CodeInput = z.infer<typeof CodeInput>;

export const ApproveLoginInput = CodeInput.extend(InProject.shape);
export type ApproveLoginInput = z.infer<typeof ApproveLoginInput>;

export const WaitingLogin = z.object({
  device: z.string().describe("As the device names itself."),
  started_at: z.string(),
});
export type WaitingLogin = z.infer<typeof WaitingLogin>;

export const DeviceView = z.object({
  id: z.string().describe("Its key's id."),
  name: z.string(),
  project: z.object({ id: z.string(), name: z.string() }),
  created_at: z.string(),
});
export type DeviceView = z.infer<typeof DeviceView>;

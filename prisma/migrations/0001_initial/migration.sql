-- CreateTable
CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "accounts" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "scope" TEXT,
    "accessTokenExpiresAt" TIMESTAMPTZ(3),
    "refreshTokenExpiresAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "accounts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "verifications" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "verifications_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "projects" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "settings" TEXT NOT NULL DEFAULT '{}',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "projects_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "memberships" (
    "project_id" UUID NOT NULL,
    "user_id" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "memberships_pkey" PRIMARY KEY ("project_id","user_id")
);

-- CreateTable
CREATE TABLE "agent_keys" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "created_by" TEXT,
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "agent_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "agent_desks" (
    "run_id" UUID NOT NULL,
    "trace" INTEGER NOT NULL,
    "job" UUID,
    "fence" INTEGER NOT NULL,
    "woken" BOOLEAN NOT NULL,
    "memory" TEXT NOT NULL,

    CONSTRAINT "agent_desks_pkey" PRIMARY KEY ("run_id","trace")
);

-- CreateTable
CREATE TABLE "channels" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "disabled_at" TIMESTAMPTZ(3),

    CONSTRAINT "channels_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "deliveries" (
    "id" TEXT NOT NULL,
    "alarm_id" TEXT NOT NULL,
    "run_id" UUID NOT NULL,
    "occasion" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "recipient" TEXT,
    "state" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "detail" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "next_attempt_at" TIMESTAMPTZ(3),

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_entries" (
    "id" UUID NOT NULL,
    "project_id" UUID,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor_id" TEXT,
    "actor_name" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "target" TEXT,
    "detail" TEXT NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "inbox_items" (
    "id" TEXT NOT NULL,
    "project_id" UUID NOT NULL,
    "run_id" UUID NOT NULL,
    "trace_id" TEXT,
    "reason" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "run_title" TEXT NOT NULL,
    "alarm" BOOLEAN NOT NULL,
    "owner_id" TEXT,
    "deadline" TIMESTAMPTZ(3) NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),
    "closed_by" TEXT,
    "step" INTEGER NOT NULL DEFAULT 0,
    "acknowledged_at" TIMESTAMPTZ(3),
    "acknowledged_by" TEXT,
    "snoozed_until" TIMESTAMPTZ(3),
    "group_key" TEXT,
    "alarm_id" TEXT,

    CONSTRAINT "inbox_items_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "tallies" (
    "run_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT NOT NULL,

    CONSTRAINT "tallies_pkey" PRIMARY KEY ("run_id")
);

-- CreateTable
CREATE TABLE "totals" (
    "project_id" UUID NOT NULL,
    "monthly" BOOLEAN NOT NULL,
    "day" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "reviewer" TEXT NOT NULL,
    "counts" TEXT NOT NULL,

    CONSTRAINT "totals_pkey" PRIMARY KEY ("project_id","monthly","day","author","reviewer")
);

-- CreateTable
CREATE TABLE "recounts" (
    "project_id" UUID NOT NULL,
    "day" TEXT NOT NULL,
    "purges" INTEGER NOT NULL,

    CONSTRAINT "recounts_pkey" PRIMARY KEY ("project_id","day")
);

-- CreateTable
CREATE TABLE "prices" (
    "project_id" UUID NOT NULL,
    "reviewer" TEXT NOT NULL,
    "input" DOUBLE PRECISION NOT NULL,
    "output" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "prices_pkey" PRIMARY KEY ("project_id","reviewer")
);

-- CreateTable
CREATE TABLE "spot_checks" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "run_id" UUID NOT NULL,
    "round_index" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "reviewer" TEXT NOT NULL,
    "verdict" TEXT NOT NULL,
    "answer" TEXT,
    "answered_by" TEXT,
    "answered_at" TIMESTAMPTZ(3),

    CONSTRAINT "spot_checks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "run_links" (
    "id" UUID NOT NULL,
    "run_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "hash" TEXT NOT NULL,
    "label" TEXT,
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "run_links_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "runs" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "hash" BYTEA NOT NULL,
    "scope" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "waiting_on" TEXT NOT NULL,
    "external_hash" BYTEA,
    "generation" INTEGER NOT NULL,
    "check_at" TIMESTAMPTZ(3),
    "heard_at" TIMESTAMPTZ(3),
    "seen_version" INTEGER NOT NULL DEFAULT 0,
    "head" TEXT NOT NULL,
    "plan" BYTEA NOT NULL,

    CONSTRAINT "runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "events" (
    "run_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "hashes" BYTEA NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "events_pkey" PRIMARY KEY ("run_id","sequence")
);

-- CreateTable
CREATE TABLE "bodies" (
    "run_id" UUID NOT NULL,
    "hash" BYTEA NOT NULL,
    "content" BYTEA NOT NULL,

    CONSTRAINT "bodies_pkey" PRIMARY KEY ("run_id","hash")
);

-- CreateTable
CREATE TABLE "receipts" (
    "id" BYTEA NOT NULL,
    "request_hash" BYTEA NOT NULL,
    "run_id" UUID,
    "result" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "receipts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "search_entries" (
    "run_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "search_entries_pkey" PRIMARY KEY ("run_id")
);

-- CreateTable
CREATE TABLE "invitations" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "inviter_id" TEXT NOT NULL,
    "inviter_name" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_in_failures" (
    "subject" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_in_failures_pkey" PRIMARY KEY ("subject")
);

-- CreateTable
CREATE TABLE "tombstones" (
    "id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "purged_at" TIMESTAMPTZ(3) NOT NULL,
    "actor_id" TEXT NOT NULL,
    "actor_name" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "finished" BOOLEAN NOT NULL,

    CONSTRAINT "tombstones_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "traces" (
    "run_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "parent" INTEGER,
    "ordinal" INTEGER NOT NULL,
    "path" INTEGER[],
    "born" INTEGER NOT NULL,
    "batch" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "pending" TEXT,
    "waits_on" TEXT,
    "external_hash" BYTEA,
    "title" TEXT NOT NULL,
    "record" TEXT NOT NULL,

    CONSTRAINT "traces_pkey" PRIMARY KEY ("run_id","number")
);

-- CreateTable
CREATE TABLE "context_items" (
    "run_id" UUID NOT NULL,
    "ref_id" TEXT NOT NULL,
    "trace" INTEGER NOT NULL,
    "record" TEXT NOT NULL,

    CONSTRAINT "context_items_pkey" PRIMARY KEY ("run_id","ref_id")
);

-- CreateIndex
CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

-- CreateIndex
CREATE UNIQUE INDEX "sessions_token_key" ON "sessions"("token");

-- CreateIndex
CREATE INDEX "sessions_userId_idx" ON "sessions"("userId");

-- CreateIndex
CREATE INDEX "accounts_userId_idx" ON "accounts"("userId");

-- CreateIndex
CREATE INDEX "verifications_identifier_idx" ON "verifications"("identifier");

-- CreateIndex
CREATE INDEX "memberships_user_id_idx" ON "memberships"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "agent_keys_hash_key" ON "agent_keys"("hash");

-- CreateIndex
CREATE INDEX "agent_keys_project_id_id_idx" ON "agent_keys"("project_id", "id");

-- CreateIndex
CREATE INDEX "channels_project_id_idx" ON "channels"("project_id");

-- CreateIndex
CREATE INDEX "deliveries_alarm_id_created_at_idx" ON "deliveries"("alarm_id", "created_at");

-- CreateIndex
CREATE INDEX "deliveries_run_id_idx" ON "deliveries"("run_id");

-- CreateIndex
CREATE INDEX "audit_entries_project_id_id_idx" ON "audit_entries"("project_id", "id");

-- CreateIndex
CREATE INDEX "audit_entries_project_id_action_id_idx" ON "audit_entries"("project_id", "action", "id");

-- CreateIndex
CREATE INDEX "inbox_items_group_key_opened_at_id_idx" ON "inbox_items"("group_key", "opened_at", "id") WHERE ((closed_at IS NULL) AND (group_key IS NOT NULL));

-- CreateIndex
CREATE INDEX "inbox_items_deadline_idx" ON "inbox_items"("deadline") WHERE ((closed_at IS NULL) AND (alarm OR (snoozed_until IS NOT NULL)));

-- CreateIndex
CREATE INDEX "inbox_items_project_id_alarm_opened_at_id_idx" ON "inbox_items"("project_id", "alarm", "opened_at", "id") WHERE ((closed_at IS NULL) AND (reason <> 'reviewer_unavailable'::text) AND (reason <> 'planner_unavailable'::text));

-- CreateIndex
CREATE INDEX "inbox_items_project_id_closed_at_id_idx" ON "inbox_items"("project_id", "closed_at", "id") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "inbox_items_run_id_idx" ON "inbox_items"("run_id");

-- CreateIndex
CREATE UNIQUE INDEX "inbox_items_group_key_key" ON "inbox_items"("group_key") WHERE ((closed_at IS NULL) AND (alarm_id = id));

-- CreateIndex
CREATE INDEX "spot_checks_project_id_id_idx" ON "spot_checks"("project_id", "id") WHERE (answer IS NULL);

-- CreateIndex
CREATE UNIQUE INDEX "spot_checks_run_id_round_index_key" ON "spot_checks"("run_id", "round_index");

-- CreateIndex
CREATE UNIQUE INDEX "run_links_hash_key" ON "run_links"("hash");

-- CreateIndex
CREATE INDEX "run_links_run_id_idx" ON "run_links"("run_id");

-- CreateIndex
CREATE INDEX "runs_project_id_id_idx" ON "runs"("project_id", "id");

-- CreateIndex
CREATE INDEX "runs_project_id_status_id_idx" ON "runs"("project_id", "status", "id");

-- CreateIndex
CREATE INDEX "runs_project_id_scope_id_idx" ON "runs"("project_id", "scope", "id") WHERE (scope <> 'plan'::text);

-- CreateIndex
CREATE INDEX "runs_check_at_idx" ON "runs"("check_at") WHERE (check_at IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "runs_project_id_external_hash_generation_key" ON "runs"("project_id", "external_hash", "generation") WHERE (external_hash IS NOT NULL);

-- CreateIndex
CREATE INDEX "receipts_created_at_idx" ON "receipts"("created_at");

-- CreateIndex
CREATE INDEX "search_entries_words_idx" ON "search_entries" USING GIN ("words");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_hash_key" ON "invitations"("hash");

-- CreateIndex
CREATE INDEX "invitations_email_idx" ON "invitations"("email");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_project_id_email_key" ON "invitations"("project_id", "email");

-- CreateIndex
CREATE INDEX "sign_in_failures_until_idx" ON "sign_in_failures"("until");

-- CreateIndex
CREATE INDEX "tombstones_unfinished" ON "tombstones"("id") WHERE (finished = false);

-- CreateIndex
CREATE INDEX "traces_run_id_parent_ordinal_idx" ON "traces"("run_id", "parent", "ordinal");

-- CreateIndex
CREATE INDEX "traces_run_id_parent_pending_number_idx" ON "traces"("run_id", "parent", "pending", "number") WHERE (pending IS NOT NULL);

-- CreateIndex
CREATE INDEX "traces_open_idx" ON "traces"("run_id", "number") WHERE (pending = status);

-- CreateIndex
CREATE INDEX "traces_run_id_batch_pending_idx" ON "traces"("run_id", "batch", "pending") WHERE (pending IS NOT NULL);

-- CreateIndex
CREATE INDEX "traces_run_id_waits_on_number_idx" ON "traces"("run_id", "waits_on", "number") WHERE (waits_on IS NOT NULL);

-- CreateIndex
CREATE INDEX "traces_run_id_parent_external_hash_idx" ON "traces"("run_id", "parent", "external_hash") WHERE (external_hash IS NOT NULL);

-- CreateIndex
CREATE INDEX "context_items_run_id_trace_idx" ON "context_items"("run_id", "trace");

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_userId_fkey" FOREIGN KEY ("userId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_userId_fkey" FOREIGN KEY ("userId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agent_keys" ADD CONSTRAINT "agent_keys_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "invitations" ADD CONSTRAINT "invitations_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Prisma cannot say this. A run's row is rewritten by every command, which is far cheaper while it stays in one piece.
ALTER TABLE "runs" SET (toast_tuple_target = 4080);

-- DropIndex
DROP INDEX "inbox_items_project_id_alarm_opened_at_id_idx";

-- AlterTable
ALTER TABLE "agent_keys" ADD COLUMN     "person_id" TEXT,
ADD COLUMN     "trusted" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "channels" ADD COLUMN     "alarms" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "outcomes" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "inbox_items" ADD COLUMN     "first_owner_id" TEXT;

-- AlterTable
ALTER TABLE "runs" ADD COLUMN     "branch" TEXT,
ADD COLUMN     "progress" TEXT NOT NULL DEFAULT 'planning',
ADD COLUMN     "repository" TEXT;

-- CreateTable
CREATE TABLE "device_logins" (
    "code" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "device" TEXT NOT NULL,
    "refused" BOOLEAN NOT NULL DEFAULT false,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "device_logins_pkey" PRIMARY KEY ("code")
);

-- CreateTable
CREATE TABLE "refusals" (
    "key" BYTEA NOT NULL,
    "run_id" UUID NOT NULL,
    "position" INTEGER NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "refusals_pkey" PRIMARY KEY ("key","run_id")
);

-- CreateTable
CREATE TABLE "copies" (
    "source_id" UUID NOT NULL,
    "run_id" UUID NOT NULL,

    CONSTRAINT "copies_pkey" PRIMARY KEY ("source_id","run_id")
);

-- CreateTable
CREATE TABLE "spending" (
    "project_id" UUID NOT NULL,
    "day" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "tokens" BIGINT NOT NULL,

    CONSTRAINT "spending_pkey" PRIMARY KEY ("project_id","day","slot")
);

-- CreateTable
CREATE TABLE "reviewer_tests" (
    "asker_id" TEXT NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "reviewer_tests_pkey" PRIMARY KEY ("asker_id")
);

-- CreateTable
CREATE TABLE "file_changes" (
    "run_id" UUID NOT NULL,
    "attempt" INTEGER NOT NULL,
    "before" BYTEA NOT NULL,
    "after" BYTEA NOT NULL,

    CONSTRAINT "file_changes_pkey" PRIMARY KEY ("after","run_id","attempt")
);

-- CreateIndex
CREATE UNIQUE INDEX "device_logins_hash_key" ON "device_logins"("hash");

-- CreateIndex
CREATE INDEX "device_logins_expires_at_idx" ON "device_logins"("expires_at");

-- CreateIndex
CREATE INDEX "refusals_run_id_idx" ON "refusals"("run_id");

-- CreateIndex
CREATE INDEX "copies_run_id_idx" ON "copies"("run_id");

-- CreateIndex
CREATE INDEX "file_changes_before_run_id_attempt_idx" ON "file_changes"("before", "run_id", "attempt");

-- CreateIndex
CREATE INDEX "file_changes_run_id_idx" ON "file_changes"("run_id");

-- CreateIndex
CREATE INDEX "inbox_items_project_id_alarm_opened_at_id_idx" ON "inbox_items"("project_id", "alarm", "opened_at", "id") WHERE ((closed_at IS NULL) AND (reason <> 'reviewer_unavailable'::text) AND (reason <> 'planner_unavailable'::text) AND (reason <> 'daily_budget'::text));

-- CreateIndex
CREATE INDEX "runs_project_id_progress_id_idx" ON "runs"("project_id", "progress", "id") WHERE (progress <> 'planning'::text);

-- CreateIndex
CREATE INDEX "runs_project_id_repository_progress_id_idx" ON "runs"("project_id", "repository", "progress", "id") WHERE (repository IS NOT NULL);

-- CreateIndex
CREATE INDEX "runs_project_id_branch_progress_id_idx" ON "runs"("project_id", "branch", "progress", "id") WHERE (branch IS NOT NULL);

-- CreateIndex
CREATE INDEX "runs_project_id_repository_branch_progress_id_idx" ON "runs"("project_id", "repository", "branch", "progress", "id") WHERE (branch IS NOT NULL);

-- A head no longer holds the wording of its last move. Inside its strings every quote is escaped, so only the field matches.
UPDATE "runs" SET "head" = regexp_replace("head", '"last_move":\{"what":"[^"]*","by":\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}\},', '');

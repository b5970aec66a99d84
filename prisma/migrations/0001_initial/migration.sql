-- CreateTable
CREATE TABLE "inbox_items" (
    "id" TEXT NOT NULL,
    "project_id" UUID NOT NULL,
    "run_id" UUID NOT NULL,
    "trace_id" UUID,
    "reason" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "run_title" TEXT NOT NULL,
    "alarm" BOOLEAN NOT NULL,
    "owner_id" TEXT,
    "deadline" TIMESTAMPTZ(3) NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),
    "closed_by" TEXT,

    CONSTRAINT "inbox_items_pkey" PRIMARY KEY ("id")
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
    "seen_version" INTEGER NOT NULL DEFAULT 0,
    "head" TEXT NOT NULL,
    "plan" TEXT NOT NULL,

    CONSTRAINT "runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "events" (
    "run_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "hash" BYTEA NOT NULL,
    "data" TEXT NOT NULL,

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

-- CreateIndex
CREATE INDEX "inbox_items_project_id_alarm_opened_at_id_idx" ON "inbox_items"("project_id", "alarm", "opened_at", "id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "inbox_items_project_id_closed_at_id_idx" ON "inbox_items"("project_id", "closed_at", "id") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "inbox_items_run_id_idx" ON "inbox_items"("run_id");

-- CreateIndex
CREATE INDEX "runs_project_id_id_idx" ON "runs"("project_id", "id");

-- CreateIndex
CREATE INDEX "runs_project_id_status_id_idx" ON "runs"("project_id", "status", "id");

-- CreateIndex
CREATE INDEX "runs_check_at_idx" ON "runs"("check_at") WHERE (check_at IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "runs_project_id_external_hash_generation_key" ON "runs"("project_id", "external_hash", "generation") WHERE (external_hash IS NOT NULL);

-- CreateIndex
CREATE INDEX "receipts_created_at_idx" ON "receipts"("created_at");

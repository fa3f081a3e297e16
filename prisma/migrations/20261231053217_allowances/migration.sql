-- AlterTable
ALTER TABLE "Outbox" ADD COLUMN     "failures" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "runningAt" TIMESTAMPTZ;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "allowanceId" UUID;

-- CreateTable
CREATE TABLE "AllowanceUse" (
    "allowanceId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "createdByAgent" BOOLEAN NOT NULL DEFAULT false,
    "haltedAt" TIMESTAMPTZ,

    CONSTRAINT "AllowanceUse_pkey" PRIMARY KEY ("allowanceId","taskId")
);

-- CreateIndex
CREATE INDEX "AllowanceUse_taskId_idx" ON "AllowanceUse"("taskId");

-- CreateIndex
CREATE INDEX "Accept_line" ON "Accept"("target", "createdAt") WHERE (state = 'landing'::"AcceptState");

-- AddForeignKey
ALTER TABLE "AllowanceUse" ADD CONSTRAINT "AllowanceUse_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

UPDATE "Outbox" SET "failures" = "tries" WHERE "problem" IS NOT NULL;

-- A first start asks for the names that collide with its branch, in any case of letters.
CREATE INDEX "Task_branch_lower" ON "Task" ("projectId", (lower("branch") COLLATE "C"));
CREATE INDEX "Task_target_lower" ON "Task" ("projectId", (lower("target") COLLATE "C"));

-- AlterTable
ALTER TABLE "Accept" ADD COLUMN     "warnings" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "Conversation" ADD COLUMN     "bytes" INTEGER NOT NULL DEFAULT 0,
ALTER COLUMN "archive" DROP NOT NULL;

-- AlterTable
ALTER TABLE "PullRequest" ADD COLUMN     "clearedHead" TEXT;

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "awaitedIds" UUID[] DEFAULT ARRAY[]::UUID[],
ADD COLUMN     "awaitedUntil" TIMESTAMPTZ,
ADD COLUMN     "suspendedCalls" JSONB;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "isReverted" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "leftUnfinished" UUID[] DEFAULT ARRAY[]::UUID[],
ADD COLUMN     "revertedCommit" TEXT;

-- CreateTable
CREATE TABLE "Send" (
    "userId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "result" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Send_pkey" PRIMARY KEY ("userId","key")
);

-- CreateTable
CREATE TABLE "ReviewMark" (
    "taskId" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "base" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "earlierBase" TEXT,
    "earlierHead" TEXT,

    CONSTRAINT "ReviewMark_pkey" PRIMARY KEY ("taskId","userId")
);

-- CreateIndex
CREATE INDEX "Send_userId_createdAt_idx" ON "Send"("userId", "createdAt");

-- CreateIndex
CREATE INDEX "Send_createdAt_idx" ON "Send"("createdAt");

-- AddForeignKey
ALTER TABLE "Send" ADD CONSTRAINT "Send_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReviewMark" ADD CONSTRAINT "ReviewMark_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReviewMark" ADD CONSTRAINT "ReviewMark_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Children that a person has reverted, and that have not been accepted since
UPDATE "Task" t
SET "revertedCommit" = a."commit",
    "isReverted" = NOT EXISTS (
      SELECT 1 FROM "Turn" WHERE "taskId" = t."id" AND "kind" = 'work' AND "queuedAt" > a."createdAt"
    )
FROM (
  SELECT DISTINCT ON ("taskId") "taskId", "state", "commit", "createdAt"
  FROM "Accept" WHERE "state" IN ('landed', 'reverted') ORDER BY "taskId", "createdAt" DESC
) a
WHERE a."taskId" = t."id" AND a."state" = 'reverted'
  AND EXISTS (SELECT 1 FROM "TaskEvent" WHERE "taskId" = t."id" AND "kind" = 'reverted' AND "at" >= a."createdAt");

-- CreateEnum
CREATE TYPE "PullState" AS ENUM ('opening', 'open', 'closed', 'merged', 'refused');

-- AlterEnum
ALTER TYPE "TaskStatus" ADD VALUE 'submitted';

-- AlterTable
ALTER TABLE "Note" ADD COLUMN     "forgeCause" TEXT;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "issue" INTEGER,
ADD COLUMN     "pullState" "PullState";

-- AlterTable
ALTER TABLE "User" ADD COLUMN     "githubId" TEXT,
ADD COLUMN     "githubLogin" TEXT;

-- CreateTable
CREATE TABLE "GithubApp" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "appId" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "htmlUrl" TEXT NOT NULL,
    "webUrl" TEXT NOT NULL,
    "apiUrl" TEXT NOT NULL,
    "clientId" TEXT NOT NULL,
    "sealedClientSecret" TEXT NOT NULL,
    "sealedPrivateKey" TEXT NOT NULL,
    "sealedWebhookSecret" TEXT,

    CONSTRAINT "GithubApp_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Installation" (
    "teamId" UUID NOT NULL,
    "installationId" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "repositories" JSONB NOT NULL,

    CONSTRAINT "Installation_pkey" PRIMARY KEY ("teamId","installationId")
);

-- CreateTable
CREATE TABLE "ForgeLink" (
    "projectId" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "apiUrl" TEXT NOT NULL,
    "setByOperator" BOOLEAN NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "repository" TEXT NOT NULL,
    "webUrl" TEXT NOT NULL,
    "installationId" TEXT,
    "sealedToken" TEXT,
    "sealedWebhookSecret" TEXT,
    "writesAs" TEXT NOT NULL,
    "protectedBranches" TEXT[],
    "problem" TEXT,
    "pausedUntil" TIMESTAMPTZ,
    "issuesReadAt" TIMESTAMPTZ NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ForgeLink_pkey" PRIMARY KEY ("projectId")
);

-- CreateTable
CREATE TABLE "PullRequest" (
    "id" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "state" "PullState" NOT NULL DEFAULT 'opening',
    "asDraft" BOOLEAN NOT NULL,
    "number" INTEGER,
    "url" TEXT,
    "head" TEXT,
    "mergeability" TEXT NOT NULL DEFAULT 'unknown',
    "checks" JSONB NOT NULL DEFAULT '[]',
    "firstFailureAt" TIMESTAMPTZ,
    "failuresTold" TEXT[],
    "pushedHead" TEXT,
    "syncTried" TEXT,
    "gate" TEXT,
    "asked" INTEGER NOT NULL DEFAULT 0,
    "answered" INTEGER NOT NULL DEFAULT 0,
    "problem" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "retryAt" TIMESTAMPTZ,
    "readAt" TIMESTAMPTZ,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PullRequest_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PullComment" (
    "pullId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "path" TEXT,
    "line" INTEGER,
    "thread" TEXT,
    "ignored" TEXT,
    "noteId" TEXT,
    "acknowledged" BOOLEAN NOT NULL DEFAULT false,
    "answer" TEXT,
    "answered" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "PullComment_pkey" PRIMARY KEY ("pullId","key")
);

-- CreateTable
CREATE TABLE "CheckLog" (
    "pullId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "CheckLog_pkey" PRIMARY KEY ("pullId","name")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "projectId" UUID NOT NULL,
    "id" TEXT NOT NULL,
    "event" TEXT NOT NULL,
    "taskId" UUID,
    "comment" TEXT,
    "outcome" TEXT,
    "serial" BIGSERIAL NOT NULL,
    "receivedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("projectId","id")
);

-- CreateTable
CREATE TABLE "IssueRequest" (
    "projectId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "taskId" UUID,
    "outcome" TEXT,

    CONSTRAINT "IssueRequest_pkey" PRIMARY KEY ("projectId","key")
);

-- CreateIndex
CREATE INDEX "ForgeLink_repositoryId_idx" ON "ForgeLink"("repositoryId");

-- CreateIndex
CREATE INDEX "PullRequest_taskId_createdAt_idx" ON "PullRequest"("taskId", "createdAt");

-- CreateIndex
CREATE INDEX "PullRequest_state_idx" ON "PullRequest"("state");

-- CreateIndex
CREATE INDEX "PullComment_noteId_idx" ON "PullComment"("noteId");

-- CreateIndex
CREATE INDEX "Delivery_projectId_serial_idx" ON "Delivery"("projectId", "serial");

-- CreateIndex
CREATE UNIQUE INDEX "User_githubId_key" ON "User"("githubId");

-- AddForeignKey
ALTER TABLE "Installation" ADD CONSTRAINT "Installation_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ForgeLink" ADD CONSTRAINT "ForgeLink_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ForgeLink" ADD CONSTRAINT "ForgeLink_teamId_installationId_fkey" FOREIGN KEY ("teamId", "installationId") REFERENCES "Installation"("teamId", "installationId") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PullRequest" ADD CONSTRAINT "PullRequest_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PullComment" ADD CONSTRAINT "PullComment_pullId_fkey" FOREIGN KEY ("pullId") REFERENCES "PullRequest"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PullComment" ADD CONSTRAINT "PullComment_noteId_fkey" FOREIGN KEY ("noteId") REFERENCES "Note"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CheckLog" ADD CONSTRAINT "CheckLog_pullId_fkey" FOREIGN KEY ("pullId") REFERENCES "PullRequest"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "ForgeLink"("projectId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IssueRequest" ADD CONSTRAINT "IssueRequest_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "ForgeLink"("projectId") ON DELETE CASCADE ON UPDATE CASCADE;

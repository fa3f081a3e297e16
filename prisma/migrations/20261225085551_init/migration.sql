-- CreateEnum
CREATE TYPE "Role" AS ENUM ('owner', 'admin', 'member', 'viewer');

-- CreateEnum
CREATE TYPE "Provider" AS ENUM ('anthropic', 'openai');

-- CreateEnum
CREATE TYPE "TaskStatus" AS ENUM ('backlog', 'working', 'blocked', 'conflict', 'interrupted', 'merging', 'complete', 'abandoned');

-- CreateEnum
CREATE TYPE "Actor" AS ENUM ('human', 'builder', 'agent', 'system');

-- CreateEnum
CREATE TYPE "TurnKind" AS ENUM ('work', 'ask', 'review', 'sync');

-- CreateEnum
CREATE TYPE "Ending" AS ENUM ('final', 'needs_input', 'undeclared', 'stopped', 'crashed', 'failed');

-- CreateEnum
CREATE TYPE "RaisedStatus" AS ENUM ('open', 'responded', 'dismissed', 'acknowledged', 'promoted');

-- CreateEnum
CREATE TYPE "ReviewKind" AS ENUM ('self', 'separate');

-- CreateEnum
CREATE TYPE "RunState" AS ENUM ('queued', 'leased', 'ended');

-- CreateEnum
CREATE TYPE "AcceptState" AS ENUM ('landing', 'landed', 'refused', 'reverted');

-- CreateTable
CREATE TABLE "User" (
    "id" UUID NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "passwordHash" TEXT,
    "isOperator" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "tokenHash" TEXT NOT NULL,
    "userId" UUID NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lastUsedAt" TIMESTAMPTZ,

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Team" (
    "id" UUID NOT NULL,
    "slug" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Team_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Membership" (
    "teamId" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "role" "Role" NOT NULL,

    CONSTRAINT "Membership_pkey" PRIMARY KEY ("teamId","userId")
);

-- CreateTable
CREATE TABLE "Invitation" (
    "tokenHash" TEXT NOT NULL,
    "teamId" UUID NOT NULL,
    "role" "Role" NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Invitation_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "ModelKey" (
    "id" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "provider" "Provider" NOT NULL,
    "sealedKey" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "endpoint" TEXT,
    "setByOperator" BOOLEAN NOT NULL,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "ModelKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "DeployKey" (
    "id" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "publicKey" TEXT NOT NULL,
    "sealedPrivateKey" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "DeployKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Project" (
    "id" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "slug" TEXT NOT NULL,
    "origin" TEXT,
    "originSetByOperator" BOOLEAN NOT NULL DEFAULT false,
    "sealedOriginToken" TEXT,
    "deployKeyId" UUID,
    "defaultBranch" TEXT,
    "settingsToml" TEXT NOT NULL DEFAULT '',
    "settingsNotices" TEXT[],
    "configurationToml" TEXT NOT NULL DEFAULT '',
    "operatorAddresses" TEXT[],
    "scripted" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Configuration" (
    "projectId" UUID NOT NULL,
    "revision" INTEGER NOT NULL,
    "toml" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Configuration_pkey" PRIMARY KEY ("projectId","revision")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" UUID NOT NULL,
    "projectId" UUID NOT NULL,
    "code" TEXT NOT NULL,
    "goal" TEXT NOT NULL,
    "prompt" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "status" "TaskStatus" NOT NULL DEFAULT 'backlog',
    "parentId" UUID,
    "tags" TEXT[],
    "stoppedBy" "Actor",
    "cutOff" BOOLEAN NOT NULL DEFAULT false,
    "resumeAt" TIMESTAMPTZ,
    "isFinal" BOOLEAN NOT NULL DEFAULT false,
    "turnsWithoutHuman" INTEGER NOT NULL DEFAULT 0,
    "automaticTurns" JSONB NOT NULL DEFAULT '{}',
    "spentBudget" TEXT,
    "ownerId" UUID NOT NULL,
    "agent" TEXT,
    "model" TEXT,
    "effort" TEXT,
    "branch" TEXT,
    "target" TEXT,
    "base" TEXT,
    "formerBases" TEXT[],
    "originHead" TEXT,
    "syncing" JSONB,
    "commitText" TEXT NOT NULL DEFAULT '',
    "review" JSONB NOT NULL DEFAULT '{}',
    "autoFixRounds" INTEGER NOT NULL DEFAULT 0,
    "fixRounds" INTEGER NOT NULL DEFAULT 0,
    "deferralQuestion" TEXT,
    "protectedChanges" JSONB NOT NULL DEFAULT '[]',
    "protectedPatterns" TEXT[],
    "approvals" TEXT[],
    "justified" TEXT[],
    "justification" TEXT,
    "head" TEXT,
    "floor" TEXT,
    "unmerged" TEXT,
    "filesChanged" INTEGER NOT NULL DEFAULT 0,
    "additions" INTEGER NOT NULL DEFAULT 0,
    "deletions" INTEGER NOT NULL DEFAULT 0,
    "looseCommit" TEXT,
    "looseCount" INTEGER NOT NULL DEFAULT 0,
    "loosePaths" TEXT[],
    "briefedHarness" TEXT,
    "briefedDigest" TEXT,
    "transcriptLength" INTEGER NOT NULL DEFAULT 0,
    "closeReason" TEXT,
    "rejected" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TaskEvent" (
    "id" BIGSERIAL NOT NULL,
    "taskId" UUID NOT NULL,
    "kind" TEXT NOT NULL,
    "actor" "Actor" NOT NULL,
    "userId" UUID,
    "author" TEXT NOT NULL,
    "status" "TaskStatus" NOT NULL,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "TaskEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Turn" (
    "id" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "kind" "TurnKind" NOT NULL DEFAULT 'work',
    "cause" TEXT NOT NULL,
    "actor" "Actor" NOT NULL,
    "startedBy" TEXT NOT NULL,
    "ownerId" UUID,
    "ownerName" TEXT NOT NULL,
    "ownerEmail" TEXT NOT NULL,
    "words" TEXT,
    "wordsHeardIn" INTEGER,
    "headBefore" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "harness" TEXT NOT NULL,
    "model" TEXT,
    "effort" TEXT NOT NULL,
    "command" TEXT[],
    "credential" TEXT NOT NULL,
    "endpoint" TEXT,
    "instructionFiles" TEXT[],
    "refusedHosts" TEXT[],
    "progress" TEXT,
    "toldOf" TEXT[],
    "prompt" TEXT NOT NULL DEFAULT '',
    "report" TEXT,
    "declaredFinal" BOOLEAN NOT NULL DEFAULT false,
    "finalNote" TEXT,
    "ending" "Ending",
    "problem" TEXT,
    "uncommitted" TEXT[],
    "usage" JSONB NOT NULL DEFAULT '[]',
    "queuedAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ,
    "endedAt" TIMESTAMPTZ,

    CONSTRAINT "Turn_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Draft" (
    "id" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "authorId" UUID NOT NULL,
    "kind" "TurnKind" NOT NULL,
    "text" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Draft_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Note" (
    "id" TEXT NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "taskId" UUID NOT NULL,
    "actor" "Actor" NOT NULL,
    "userId" UUID,
    "author" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "raisedItemId" TEXT,
    "dueInTurn" INTEGER,
    "wakes" BOOLEAN NOT NULL DEFAULT false,
    "sent" BOOLEAN NOT NULL DEFAULT false,
    "deliveredInTurn" INTEGER,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Note_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "JournalEntry" (
    "id" BIGSERIAL NOT NULL,
    "taskId" UUID NOT NULL,
    "actor" "Actor" NOT NULL,
    "userId" UUID,
    "author" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "JournalEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RaisedItem" (
    "id" TEXT NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "taskId" UUID NOT NULL,
    "turn" INTEGER NOT NULL,
    "blocking" BOOLEAN NOT NULL,
    "title" TEXT NOT NULL,
    "explanation" TEXT NOT NULL,
    "options" TEXT[],
    "isOwn" BOOLEAN NOT NULL DEFAULT true,
    "about" TEXT,
    "deferral" TEXT,
    "status" "RaisedStatus" NOT NULL DEFAULT 'open',
    "resolution" TEXT,
    "resolvedBy" TEXT,
    "promotedTo" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RaisedItem_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Review" (
    "taskId" UUID NOT NULL,
    "turn" INTEGER NOT NULL,
    "kind" "ReviewKind" NOT NULL,
    "head" TEXT NOT NULL,
    "verdict" TEXT,
    "findings" JSONB NOT NULL DEFAULT '[]',
    "security" TEXT,
    "dataIntegrity" TEXT,
    "revised" BOOLEAN NOT NULL DEFAULT false,
    "completed" BOOLEAN,
    "heard" BOOLEAN NOT NULL DEFAULT false,
    "landed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Review_pkey" PRIMARY KEY ("taskId","turn")
);

-- CreateTable
CREATE TABLE "Conversation" (
    "taskId" UUID NOT NULL,
    "harness" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "archive" BYTEA NOT NULL,

    CONSTRAINT "Conversation_pkey" PRIMARY KEY ("taskId")
);

-- CreateTable
CREATE TABLE "TranscriptEvent" (
    "taskId" UUID NOT NULL,
    "seq" INTEGER NOT NULL,
    "turn" INTEGER NOT NULL,
    "event" JSONB NOT NULL,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "TranscriptEvent_pkey" PRIMARY KEY ("taskId","seq")
);

-- CreateTable
CREATE TABLE "ToolCall" (
    "turnId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "result" JSONB NOT NULL,

    CONSTRAINT "ToolCall_pkey" PRIMARY KEY ("turnId","key")
);

-- CreateTable
CREATE TABLE "Rescue" (
    "taskId" UUID NOT NULL,
    "commit" TEXT NOT NULL,
    "offered" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Rescue_pkey" PRIMARY KEY ("taskId","commit")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "turnId" UUID NOT NULL,
    "state" "RunState" NOT NULL DEFAULT 'queued',
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "runnerId" UUID,
    "claimKey" UUID,
    "leaseExpiresAt" TIMESTAMPTZ,
    "stopRequestedAt" TIMESTAMPTZ,
    "stepIndex" INTEGER NOT NULL DEFAULT 0,
    "stepName" TEXT,
    "step" JSONB,
    "carrying" JSONB,
    "stepsDone" TEXT[],
    "notesHanded" TEXT[],
    "systemPrompt" TEXT,
    "requeues" INTEGER NOT NULL DEFAULT 0,
    "notBefore" TIMESTAMPTZ,
    "earlierUsage" JSONB NOT NULL DEFAULT '[]',
    "waitingUntil" TIMESTAMPTZ,
    "rescuesGiven" TEXT[],
    "eventsReceived" INTEGER NOT NULL DEFAULT 0,
    "saveSerial" INTEGER NOT NULL DEFAULT 0,
    "closedAttempts" INTEGER[],
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Runner" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "slots" INTEGER NOT NULL,
    "sandboxProblem" TEXT,
    "lastSeenAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Runner_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Accept" (
    "id" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "actor" "Actor" NOT NULL,
    "userId" UUID,
    "author" TEXT NOT NULL,
    "state" "AcceptState" NOT NULL DEFAULT 'landing',
    "statusBefore" "TaskStatus" NOT NULL,
    "target" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "commit" TEXT,
    "onto" TEXT,
    "pushes" INTEGER NOT NULL DEFAULT 0,
    "overrides" TEXT[],
    "overrideReason" TEXT,
    "reasons" JSONB NOT NULL DEFAULT '[]',
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Accept_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Check" (
    "id" UUID NOT NULL,
    "acceptId" UUID NOT NULL,
    "tree" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "onto" TEXT NOT NULL,
    "state" "RunState" NOT NULL DEFAULT 'queued',
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "mishaps" INTEGER NOT NULL DEFAULT 0,
    "claimKey" UUID,
    "leaseExpiresAt" TIMESTAMPTZ,
    "failure" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Check_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TargetLease" (
    "projectId" UUID NOT NULL,
    "target" TEXT NOT NULL,
    "holder" UUID NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "TargetLease_pkey" PRIMARY KEY ("projectId","target")
);

-- CreateTable
CREATE TABLE "Outbox" (
    "id" UUID NOT NULL,
    "job" TEXT NOT NULL,
    "subjectId" UUID NOT NULL,
    "dueAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "enqueuedAt" TIMESTAMPTZ,
    "tries" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Pulse" (
    "role" TEXT NOT NULL,
    "beatAt" TIMESTAMPTZ NOT NULL,
    "upSince" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Pulse_pkey" PRIMARY KEY ("role")
);

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_tokenHash_key" ON "ApiToken"("tokenHash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "Team_slug_key" ON "Team"("slug");

-- CreateIndex
CREATE INDEX "Membership_userId_idx" ON "Membership"("userId");

-- CreateIndex
CREATE INDEX "Invitation_teamId_idx" ON "Invitation"("teamId");

-- CreateIndex
CREATE UNIQUE INDEX "ModelKey_teamId_provider_key" ON "ModelKey"("teamId", "provider");

-- CreateIndex
CREATE INDEX "DeployKey_teamId_idx" ON "DeployKey"("teamId");

-- CreateIndex
CREATE UNIQUE INDEX "Project_teamId_slug_key" ON "Project"("teamId", "slug");

-- CreateIndex
CREATE INDEX "Task_projectId_createdAt_idx" ON "Task"("projectId", "createdAt");

-- CreateIndex
CREATE INDEX "Task_parentId_idx" ON "Task"("parentId");

-- CreateIndex
CREATE UNIQUE INDEX "Task_projectId_code_key" ON "Task"("projectId", "code");

-- CreateIndex
CREATE UNIQUE INDEX "Task_projectId_branch_key" ON "Task"("projectId", "branch");

-- CreateIndex
CREATE INDEX "TaskEvent_taskId_id_idx" ON "TaskEvent"("taskId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Turn_taskId_sequence_key" ON "Turn"("taskId", "sequence");

-- CreateIndex
CREATE UNIQUE INDEX "Turn_one_live_per_task" ON "Turn"("taskId") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "Draft_taskId_idx" ON "Draft"("taskId");

-- CreateIndex
CREATE INDEX "Note_taskId_serial_idx" ON "Note"("taskId", "serial");

-- CreateIndex
CREATE INDEX "JournalEntry_taskId_id_idx" ON "JournalEntry"("taskId", "id");

-- CreateIndex
CREATE INDEX "RaisedItem_taskId_serial_idx" ON "RaisedItem"("taskId", "serial");

-- CreateIndex
CREATE UNIQUE INDEX "Run_turnId_key" ON "Run"("turnId");

-- CreateIndex
CREATE UNIQUE INDEX "Run_claimKey_key" ON "Run"("claimKey");

-- CreateIndex
CREATE INDEX "Run_state_teamId_idx" ON "Run"("state", "teamId");

-- CreateIndex
CREATE INDEX "Run_taskId_idx" ON "Run"("taskId");

-- CreateIndex
CREATE INDEX "Accept_taskId_createdAt_idx" ON "Accept"("taskId", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Accept_one_landing_per_task" ON "Accept"("taskId") WHERE (state = 'landing'::"AcceptState");

-- CreateIndex
CREATE UNIQUE INDEX "Check_claimKey_key" ON "Check"("claimKey");

-- CreateIndex
CREATE INDEX "Check_state_idx" ON "Check"("state");

-- CreateIndex
CREATE UNIQUE INDEX "Check_acceptId_tree_key" ON "Check"("acceptId", "tree");

-- CreateIndex
CREATE INDEX "Outbox_dueAt_idx" ON "Outbox"("dueAt");

-- CreateIndex
CREATE INDEX "Outbox_subjectId_idx" ON "Outbox"("subjectId");

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Membership" ADD CONSTRAINT "Membership_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Membership" ADD CONSTRAINT "Membership_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Invitation" ADD CONSTRAINT "Invitation_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ModelKey" ADD CONSTRAINT "ModelKey_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeployKey" ADD CONSTRAINT "DeployKey_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Project" ADD CONSTRAINT "Project_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Project" ADD CONSTRAINT "Project_deployKeyId_fkey" FOREIGN KEY ("deployKeyId") REFERENCES "DeployKey"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Configuration" ADD CONSTRAINT "Configuration_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_parentId_fkey" FOREIGN KEY ("parentId") REFERENCES "Task"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TaskEvent" ADD CONSTRAINT "TaskEvent_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Turn" ADD CONSTRAINT "Turn_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Turn" ADD CONSTRAINT "Turn_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Draft" ADD CONSTRAINT "Draft_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Draft" ADD CONSTRAINT "Draft_authorId_fkey" FOREIGN KEY ("authorId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Note" ADD CONSTRAINT "Note_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "JournalEntry" ADD CONSTRAINT "JournalEntry_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RaisedItem" ADD CONSTRAINT "RaisedItem_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Review" ADD CONSTRAINT "Review_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Conversation" ADD CONSTRAINT "Conversation_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TranscriptEvent" ADD CONSTRAINT "TranscriptEvent_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ToolCall" ADD CONSTRAINT "ToolCall_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "Turn"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Rescue" ADD CONSTRAINT "Rescue_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "Turn"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Accept" ADD CONSTRAINT "Accept_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Check" ADD CONSTRAINT "Check_acceptId_fkey" FOREIGN KEY ("acceptId") REFERENCES "Accept"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TargetLease" ADD CONSTRAINT "TargetLease_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

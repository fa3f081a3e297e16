-- AlterEnum
ALTER TYPE "TaskStatus" ADD VALUE 'pairing';

-- AlterTable
ALTER TABLE "Pulse" ADD COLUMN     "address" TEXT;

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "connectorId" UUID,
ADD COLUMN     "holders" UUID[],
ADD COLUMN     "isForConnector" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "connectorId" UUID,
ADD COLUMN     "pairedBy" TEXT,
ADD COLUMN     "pairedById" UUID,
ADD COLUMN     "pairedUntil" TIMESTAMPTZ,
ADD COLUMN     "runner" TEXT,
ADD COLUMN     "starterId" UUID;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "askerId" UUID,
ADD COLUMN     "ranOn" TEXT;

-- CreateTable
CREATE TABLE "Login" (
    "secretHash" TEXT NOT NULL,
    "code" TEXT NOT NULL,
    "device" TEXT NOT NULL,
    "userId" UUID,
    "expiresAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Login_pkey" PRIMARY KEY ("secretHash")
);

-- CreateTable
CREATE TABLE "Connector" (
    "id" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "apiTokenId" UUID,
    "sandboxed" BOOLEAN NOT NULL,
    "sharedWith" UUID[],
    "sandboxProblem" TEXT,
    "lastSeenAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Connector_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Preview" (
    "id" UUID NOT NULL,
    "teamId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "commit" TEXT NOT NULL,
    "state" "RunState" NOT NULL DEFAULT 'queued',
    "claimKey" UUID,
    "leaseExpiresAt" TIMESTAMPTZ,
    "isUp" BOOLEAN NOT NULL DEFAULT false,
    "failure" TEXT,
    "usedAt" TIMESTAMPTZ NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Preview_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Login_code_key" ON "Login"("code");

-- CreateIndex
CREATE UNIQUE INDEX "Connector_tokenHash_key" ON "Connector"("tokenHash");

-- CreateIndex
CREATE UNIQUE INDEX "Connector_userId_name_key" ON "Connector"("userId", "name");

-- CreateIndex
CREATE UNIQUE INDEX "Preview_claimKey_key" ON "Preview"("claimKey");

-- CreateIndex
CREATE INDEX "Preview_taskId_idx" ON "Preview"("taskId");

-- CreateIndex
CREATE INDEX "Preview_state_teamId_idx" ON "Preview"("state", "teamId");

-- AddForeignKey
ALTER TABLE "Login" ADD CONSTRAINT "Login_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_connectorId_fkey" FOREIGN KEY ("connectorId") REFERENCES "Connector"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Connector" ADD CONSTRAINT "Connector_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Connector" ADD CONSTRAINT "Connector_apiTokenId_fkey" FOREIGN KEY ("apiTokenId") REFERENCES "ApiToken"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Preview" ADD CONSTRAINT "Preview_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Whoever owns a turn asked for it, and whoever owns a task's first turn started it.
UPDATE "Turn" SET "askerId" = "ownerId";
UPDATE "Task" SET "starterId" = "Turn"."ownerId" FROM "Turn" WHERE "Turn"."taskId" = "Task".id AND "Turn".sequence = 1;

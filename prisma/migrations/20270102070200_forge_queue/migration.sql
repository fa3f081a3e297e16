-- AlterTable
ALTER TABLE "Accept" ADD COLUMN     "queuedAt" TIMESTAMPTZ,
ADD COLUMN     "withdrawnBy" JSONB;

-- AlterTable
ALTER TABLE "PullRequest" ADD COLUMN     "unmet" JSONB NOT NULL DEFAULT '[]';

-- CreateTable
CREATE TABLE "ForgeGate" (
    "projectId" UUID NOT NULL,
    "commit" TEXT NOT NULL,
    "isGroup" BOOLEAN NOT NULL,
    "state" TEXT,
    "triedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "ForgeGate_pkey" PRIMARY KEY ("projectId","commit")
);

-- AddForeignKey
ALTER TABLE "ForgeGate" ADD CONSTRAINT "ForgeGate_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "ForgeLink"("projectId") ON DELETE CASCADE ON UPDATE CASCADE;

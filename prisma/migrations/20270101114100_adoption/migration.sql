-- AlterEnum
ALTER TYPE "PullState" ADD VALUE 'released';

-- AlterTable
ALTER TABLE "Branch" ADD COLUMN     "adoptedName" TEXT,
ADD COLUMN     "adoptedTip" TEXT,
ADD COLUMN     "adoption" JSONB;

-- AlterTable
ALTER TABLE "ForgeLink" ADD COLUMN     "adoptsSince" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP;

-- CreateIndex
CREATE INDEX "Branch_projectId_adoptedName_idx" ON "Branch"("projectId", "adoptedName");

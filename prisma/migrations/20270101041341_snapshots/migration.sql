-- AlterTable
ALTER TABLE "Project" ADD COLUMN     "snapshotGeneration" INTEGER NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "snapshot" JSONB;

-- AlterTable
ALTER TABLE "PullRequest" ADD COLUMN     "changesAskedBy" TEXT[] DEFAULT ARRAY[]::TEXT[];

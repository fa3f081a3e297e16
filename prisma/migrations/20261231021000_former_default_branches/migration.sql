-- AlterTable
ALTER TABLE "Project" ADD COLUMN     "formerDefaultBranches" TEXT[] DEFAULT ARRAY[]::TEXT[];

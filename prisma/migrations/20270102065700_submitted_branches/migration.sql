-- AlterTable
ALTER TABLE "Branch" ADD COLUMN     "submittedHead" TEXT;

-- AlterTable
ALTER TABLE "ModelKey" ADD COLUMN     "formId" TEXT;

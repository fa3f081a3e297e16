-- AlterTable
ALTER TABLE "Accept" ADD COLUMN     "begunAt" TIMESTAMPTZ;

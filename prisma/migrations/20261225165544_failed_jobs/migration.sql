-- AlterTable
ALTER TABLE "Outbox" ADD COLUMN     "problem" TEXT;

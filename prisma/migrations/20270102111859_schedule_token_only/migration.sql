-- AlterTable
ALTER TABLE "Schedule" ADD COLUMN     "tokenOnly" TEXT;

-- AlterTable
ALTER TABLE "Accept" ADD COLUMN     "givenMessage" TEXT;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "headAfter" TEXT;

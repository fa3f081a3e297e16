-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "briefedFacts" TEXT,
ADD COLUMN     "factsChanged" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "TurnInput" ADD COLUMN     "handedLive" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "heardAt" TIMESTAMPTZ;

-- AlterTable
ALTER TABLE "Rescue" ADD COLUMN     "isStash" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "settled" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "looseExtras" JSONB NOT NULL DEFAULT '{}';

-- AlterEnum
ALTER TYPE "InputKind" ADD VALUE 'approval';

-- AlterEnum
ALTER TYPE "TurnKind" ADD VALUE 'plan';

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "isPlanning" BOOLEAN NOT NULL DEFAULT false;

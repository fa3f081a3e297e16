-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "senderId" UUID;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "runnerChosenById" UUID;

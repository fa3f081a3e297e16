-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "pictureBytes" INTEGER NOT NULL DEFAULT 0;

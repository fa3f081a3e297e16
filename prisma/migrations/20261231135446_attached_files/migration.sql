-- CreateTable
CREATE TABLE "AttachedFile" (
    "id" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "caption" TEXT NOT NULL,
    "oid" TEXT NOT NULL,
    "bytes" INTEGER NOT NULL,
    "contentType" TEXT NOT NULL,
    "turn" INTEGER NOT NULL,
    "byReviewer" BOOLEAN NOT NULL,
    "head" TEXT NOT NULL,
    "uncommitted" BOOLEAN NOT NULL,
    "edits" TEXT[],
    "additions" TEXT[],
    "createdAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "AttachedFile_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "AttachedFile_taskId_byReviewer_name_key" ON "AttachedFile"("taskId", "byReviewer", "name");

-- AddForeignKey
ALTER TABLE "AttachedFile" ADD CONSTRAINT "AttachedFile_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

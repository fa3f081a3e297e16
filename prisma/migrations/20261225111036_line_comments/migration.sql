-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "baseBefore" TEXT;

-- CreateTable
CREATE TABLE "LineComment" (
    "id" TEXT NOT NULL,
    "taskId" UUID NOT NULL,
    "authorId" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "side" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "fromLine" INTEGER NOT NULL,
    "toLine" INTEGER NOT NULL,
    "snippet" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "sentInTurn" INTEGER,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "LineComment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ViewedFile" (
    "taskId" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "pathDigest" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "version" TEXT NOT NULL,

    CONSTRAINT "ViewedFile_pkey" PRIMARY KEY ("taskId","userId","pathDigest")
);

-- CreateIndex
CREATE INDEX "LineComment_taskId_createdAt_idx" ON "LineComment"("taskId", "createdAt");

-- AddForeignKey
ALTER TABLE "LineComment" ADD CONSTRAINT "LineComment_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LineComment" ADD CONSTRAINT "LineComment_authorId_fkey" FOREIGN KEY ("authorId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ViewedFile" ADD CONSTRAINT "ViewedFile_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ViewedFile" ADD CONSTRAINT "ViewedFile_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AlterEnum
ALTER TYPE "InputKind" ADD VALUE 'attachment';

-- CreateTable
CREATE TABLE "Upload" (
    "id" UUID NOT NULL,
    "projectId" UUID NOT NULL,
    "userId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "oid" TEXT NOT NULL,
    "bytes" INTEGER NOT NULL,
    "contentType" TEXT NOT NULL,
    "pictureOid" TEXT,
    "pictureBytes" INTEGER,
    "pictureType" TEXT,
    "draftId" UUID,
    "createdAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Upload_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Attachment" (
    "id" UUID NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "taskId" UUID NOT NULL,
    "uploadId" UUID NOT NULL,
    "inputId" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "Attachment_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Upload_projectId_idx" ON "Upload"("projectId");

-- CreateIndex
CREATE INDEX "Upload_draftId_idx" ON "Upload"("draftId");

-- CreateIndex
CREATE INDEX "Attachment_uploadId_idx" ON "Attachment"("uploadId");

-- CreateIndex
CREATE INDEX "Attachment_inputId_idx" ON "Attachment"("inputId");

-- CreateIndex
CREATE UNIQUE INDEX "Attachment_taskId_name_key" ON "Attachment"("taskId", "name");

-- AddForeignKey
ALTER TABLE "Upload" ADD CONSTRAINT "Upload_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Upload" ADD CONSTRAINT "Upload_draftId_fkey" FOREIGN KEY ("draftId") REFERENCES "Draft"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attachment" ADD CONSTRAINT "Attachment_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attachment" ADD CONSTRAINT "Attachment_uploadId_fkey" FOREIGN KEY ("uploadId") REFERENCES "Upload"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attachment" ADD CONSTRAINT "Attachment_inputId_fkey" FOREIGN KEY ("inputId") REFERENCES "TurnInput"("id") ON DELETE CASCADE ON UPDATE CASCADE;

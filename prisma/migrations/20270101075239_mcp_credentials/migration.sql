-- CreateTable
CREATE TABLE "McpCredential" (
    "projectId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "header" TEXT,
    "sealedValue" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "McpCredential_pkey" PRIMARY KEY ("projectId","name")
);

-- AddForeignKey
ALTER TABLE "McpCredential" ADD CONSTRAINT "McpCredential_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

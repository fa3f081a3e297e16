-- AlterTable
ALTER TABLE "Accept" ADD COLUMN     "message" TEXT;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "commitMessage" TEXT;

-- CreateTable
CREATE TABLE "SigningKey" (
    "projectId" UUID NOT NULL,
    "publicKey" TEXT NOT NULL,
    "sealedPrivateKey" TEXT NOT NULL,

    CONSTRAINT "SigningKey_pkey" PRIMARY KEY ("projectId")
);

-- AddForeignKey
ALTER TABLE "SigningKey" ADD CONSTRAINT "SigningKey_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AlterEnum
ALTER TYPE "RunKind" ADD VALUE 'trial';

-- CreateTable
CREATE TABLE "Trial" (
    "id" UUID NOT NULL,
    "key" UUID NOT NULL,
    "author" TEXT NOT NULL,
    "branch" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "toml" TEXT,
    "configurationToml" TEXT,
    "operatorAddresses" TEXT[],
    "stages" JSONB NOT NULL,
    "stopped" BOOLEAN NOT NULL DEFAULT false,
    "outputSeq" INTEGER NOT NULL DEFAULT 0,
    "outputChars" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Trial_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TrialOutput" (
    "trialId" UUID NOT NULL,
    "seq" INTEGER NOT NULL,
    "stage" TEXT NOT NULL,
    "level" TEXT,
    "text" TEXT NOT NULL,

    CONSTRAINT "TrialOutput_pkey" PRIMARY KEY ("trialId","seq")
);

-- CreateIndex
CREATE INDEX "Trial_key_idx" ON "Trial"("key");

-- AddForeignKey
ALTER TABLE "Trial" ADD CONSTRAINT "Trial_id_fkey" FOREIGN KEY ("id") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TrialOutput" ADD CONSTRAINT "TrialOutput_trialId_fkey" FOREIGN KEY ("trialId") REFERENCES "Trial"("id") ON DELETE CASCADE ON UPDATE CASCADE;

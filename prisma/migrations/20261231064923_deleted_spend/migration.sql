-- CreateTable
CREATE TABLE "DeletedSpend" (
    "id" BIGSERIAL NOT NULL,
    "teamId" UUID NOT NULL,
    "project" TEXT NOT NULL,
    "day" DATE NOT NULL,
    "model" TEXT NOT NULL,
    "ownerName" TEXT NOT NULL,
    "ownerEmail" TEXT NOT NULL,
    "keyOf" TEXT,
    "counts" JSONB NOT NULL,
    "costUsd" DOUBLE PRECISION,

    CONSTRAINT "DeletedSpend_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "DeletedSpend_teamId_day_idx" ON "DeletedSpend"("teamId", "day");

-- AddForeignKey
ALTER TABLE "DeletedSpend" ADD CONSTRAINT "DeletedSpend_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

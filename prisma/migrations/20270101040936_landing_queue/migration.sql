ALTER TYPE "CheckCause" ADD VALUE 'stack';
ALTER TYPE "CheckCause" ADD VALUE 'target';
ALTER TYPE "CheckCause" ADD VALUE 'bisect';

ALTER TABLE "Accept" ADD COLUMN "checkId" UUID,
ADD COLUMN "hasFailed" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN "isUnstacked" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN "serial" BIGSERIAL NOT NULL,
ADD COLUMN "top" TEXT;

ALTER TABLE "Check" ADD COLUMN "blame" JSONB,
ADD COLUMN "stack" JSONB NOT NULL DEFAULT '[]';

-- An accept that is under way is a stack of one.
UPDATE "Accept" SET "top" = "commit",
  "checkId" = (SELECT id FROM "Check" WHERE "acceptId" = "Accept".id ORDER BY "serial" DESC LIMIT 1)
WHERE state = 'landing';

CREATE INDEX "Accept_checkId_idx" ON "Accept"("checkId");
CREATE INDEX "Check_tree_idx" ON "Check"("tree");

ALTER TABLE "Accept" ADD CONSTRAINT "Accept_checkId_fkey" FOREIGN KEY ("checkId") REFERENCES "Check"("id") ON DELETE SET NULL ON UPDATE CASCADE;

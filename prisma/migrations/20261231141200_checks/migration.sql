CREATE TYPE "CheckCause" AS ENUM ('final', 'asked', 'accept');
CREATE TYPE "CheckResult" AS ENUM ('passed', 'failed');

DROP INDEX "Check_acceptId_tree_key";

ALTER TABLE "Check" ADD COLUMN "serial" BIGSERIAL NOT NULL,
ADD COLUMN "taskId" UUID,
ADD COLUMN "cause" "CheckCause",
ADD COLUMN "head" TEXT,
ADD COLUMN "target" TEXT,
ADD COLUMN "command" TEXT,
ADD COLUMN "settings" TEXT,
ADD COLUMN "result" "CheckResult",
ADD COLUMN "isFlaky" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN "earlierFailures" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "missing" TEXT,
ADD COLUMN "tail" TEXT NOT NULL DEFAULT '',
ADD COLUMN "outputSeq" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "outputChars" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "startedAt" TIMESTAMPTZ,
ADD COLUMN "endedAt" TIMESTAMPTZ,
ALTER COLUMN "acceptId" DROP NOT NULL;

-- A check that was dropped has its own id for a tree, and no result. No check's command or duration was stored.
UPDATE "Check" SET "serial" = old.position, "taskId" = old."taskId", "cause" = 'accept', "head" = old.head,
  "target" = old.target, "command" = '', "tail" = coalesce(old.failure, ''),
  "endedAt" = CASE WHEN old.state = 'ended' THEN old."createdAt" END,
  "result" = CASE WHEN old.state <> 'ended' OR "Check".tree = "Check".id::text THEN NULL
    WHEN old.failure IS NULL THEN 'passed' ELSE 'failed' END::"CheckResult"
FROM (
  SELECT run.id, run.state, run.failure, run."createdAt", accept."taskId", accept.head, accept.target,
    row_number() OVER (ORDER BY run."createdAt", run.id) AS position
  FROM "Check" c JOIN "Run" run ON run.id = c.id JOIN "Accept" accept ON accept.id = c."acceptId") old
WHERE old.id = "Check".id;

ALTER TABLE "Check" ALTER COLUMN "taskId" SET NOT NULL,
ALTER COLUMN "cause" SET NOT NULL,
ALTER COLUMN "head" SET NOT NULL,
ALTER COLUMN "target" SET NOT NULL,
ALTER COLUMN "command" SET NOT NULL,
ADD CONSTRAINT "Check_has_a_result_only_once_ended" CHECK ("result" IS NULL OR "endedAt" IS NOT NULL),
ADD CONSTRAINT "Check_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE INDEX "Check_taskId_serial_idx" ON "Check"("taskId", "serial");
CREATE INDEX "Check_acceptId_idx" ON "Check"("acceptId");

CREATE TABLE "CheckOutput" (
    "checkId" UUID NOT NULL,
    "seq" INTEGER NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "CheckOutput_pkey" PRIMARY KEY ("checkId","seq")
);

ALTER TABLE "CheckOutput" ADD CONSTRAINT "CheckOutput_checkId_fkey" FOREIGN KEY ("checkId") REFERENCES "Check"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Review" ADD COLUMN "isOutdated" BOOLEAN NOT NULL DEFAULT false;

UPDATE "Review" SET "isOutdated" = true
WHERE NOT landed AND EXISTS (
  SELECT FROM "Turn" WHERE "taskId" = "Review"."taskId" AND sequence > "Review".turn
    AND cause IN ('unblock', 'comment', 'ci', 'auto_fix'));

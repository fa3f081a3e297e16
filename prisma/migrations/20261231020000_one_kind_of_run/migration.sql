-- Checks and previews become runs under their own ids, so their leases and outbox rows still name them.
CREATE TYPE "RunKind" AS ENUM ('turn', 'check', 'preview');

ALTER TABLE "Run" ADD COLUMN "kind" "RunKind",
ADD COLUMN "projectId" UUID,
ADD COLUMN "failure" TEXT,
ALTER COLUMN "taskId" DROP NOT NULL,
ALTER COLUMN "turnId" DROP NOT NULL;

UPDATE "Run" SET "kind" = 'turn', "projectId" = task."projectId" FROM "Task" task WHERE task.id = "Run"."taskId";

INSERT INTO "Run" (id, kind, "teamId", "projectId", state, attempt, requeues, "claimKey", "leaseExpiresAt", failure, "createdAt")
SELECT c.id, 'check', project."teamId", project.id, c.state, c.attempt, c.mishaps, c."claimKey",
  CASE WHEN c.state = 'leased' THEN c."leaseExpiresAt" END, c.failure, c."createdAt"
FROM "Check" c
JOIN "Accept" accept ON accept.id = c."acceptId"
JOIN "Task" task ON task.id = accept."taskId"
JOIN "Project" project ON project.id = task."projectId";

INSERT INTO "Run" (id, kind, "teamId", "projectId", state, attempt, "claimKey", "leaseExpiresAt", failure, "createdAt")
SELECT p.id, 'preview', p."teamId", task."projectId", p.state, (p."leaseExpiresAt" IS NOT NULL)::int, p."claimKey",
  CASE WHEN p.state = 'leased' THEN p."leaseExpiresAt" END, p.failure, p."createdAt"
FROM "Preview" p
JOIN "Task" task ON task.id = p."taskId";

ALTER TABLE "Run" ALTER COLUMN "kind" SET NOT NULL,
ALTER COLUMN "projectId" SET NOT NULL,
ADD CONSTRAINT "Run_only_a_turn_has_a_task" CHECK (num_nonnulls("taskId", "turnId") = CASE WHEN kind = 'turn' THEN 2 ELSE 0 END),
ADD CONSTRAINT "Run_only_a_turn_is_for_a_connector" CHECK (kind = 'turn' OR NOT "isForConnector"),
ADD CONSTRAINT "Run_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE INDEX "Run_projectId_idx" ON "Run"("projectId");

ALTER TABLE "Check" DROP COLUMN "state",
DROP COLUMN "attempt",
DROP COLUMN "mishaps",
DROP COLUMN "claimKey",
DROP COLUMN "leaseExpiresAt",
DROP COLUMN "failure",
DROP COLUMN "createdAt",
ADD CONSTRAINT "Check_id_fkey" FOREIGN KEY ("id") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Preview" DROP COLUMN "teamId",
DROP COLUMN "state",
DROP COLUMN "claimKey",
DROP COLUMN "leaseExpiresAt",
DROP COLUMN "failure",
DROP COLUMN "createdAt",
ADD CONSTRAINT "Preview_id_fkey" FOREIGN KEY ("id") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

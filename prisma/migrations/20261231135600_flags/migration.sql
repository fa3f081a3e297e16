ALTER TABLE "Branch" ADD COLUMN "childFlags" JSONB DEFAULT '[]',
ADD COLUMN "flags" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN "flagsKey" TEXT NOT NULL DEFAULT '';

-- The flags of subtasks that have already landed are not known yet.
UPDATE "Branch" SET "childFlags" = NULL
WHERE "taskId" IN (
  SELECT "Task"."parentId" FROM "Task" JOIN "Accept" ON "Accept"."taskId" = "Task"."id"
  WHERE "Accept"."state" = 'landed'
);

-- This job computes the flags of a project's parked tasks, so that lists show them too.
INSERT INTO "Outbox" ("id", "job", "subjectId")
SELECT gen_random_uuid(), 'project.tidy', "Task"."projectId"
FROM "Task" JOIN "Branch" ON "Branch"."taskId" = "Task"."id"
WHERE "Task"."status" IN ('blocked', 'conflict', 'submitted') AND "Branch"."filesChanged" > 0
GROUP BY "Task"."projectId";

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "importedDigest" TEXT,
ADD COLUMN     "importedGoal" TEXT,
ADD COLUMN     "importedRef" TEXT,
ADD COLUMN     "issueUrl" TEXT,
ADD COLUMN     "wantsPull" BOOLEAN NOT NULL DEFAULT false;

-- Until now, only `@lazy` on an issue made a task for one.
UPDATE "Task" SET
  "wantsPull" = true,
  "issueUrl" = (SELECT "webUrl" || '/issues/' || "issue" FROM "ForgeLink" WHERE "ForgeLink"."projectId" = "Task"."projectId")
WHERE "issue" IS NOT NULL;

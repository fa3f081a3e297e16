-- CreateEnum
CREATE TYPE "TokenScope" AS ENUM ('read', 'steer', 'admin');

-- AlterTable
ALTER TABLE "ApiToken" ADD COLUMN     "expiresAt" TIMESTAMPTZ,
ADD COLUMN     "projectId" UUID,
ADD COLUMN     "scope" "TokenScope" NOT NULL DEFAULT 'admin',
ADD COLUMN     "teamId" UUID;

-- CreateIndex
CREATE INDEX "ApiToken_teamId_idx" ON "ApiToken"("teamId");

-- CreateIndex
CREATE INDEX "ApiToken_projectId_idx" ON "ApiToken"("projectId");

-- AddForeignKey
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- A token with a project and no team would read as one with no limit.
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_project_has_team" CHECK ("projectId" IS NULL OR "teamId" IS NOT NULL);

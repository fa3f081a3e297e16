-- AlterTable
ALTER TABLE "ForgeLink" ADD COLUMN     "forge" TEXT NOT NULL DEFAULT 'github',
ADD COLUMN     "missingPermissions" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "PullRequest" ADD COLUMN     "forge" TEXT NOT NULL DEFAULT 'github';

-- AlterTable
ALTER TABLE "SignOnIdentity" ADD COLUMN     "refreshExpiresAt" TIMESTAMPTZ,
ADD COLUMN     "suspendedAt" TIMESTAMPTZ;

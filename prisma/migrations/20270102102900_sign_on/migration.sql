-- AlterTable
ALTER TABLE "Membership" ADD COLUMN     "handRole" "Role",
ADD COLUMN     "mappedRole" "Role";

-- CreateTable
CREATE TABLE "SignOnIdentity" (
    "userId" UUID NOT NULL,
    "issuer" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "login" TEXT NOT NULL,
    "sealedRefreshToken" TEXT,
    "clientId" TEXT,
    "confirmedAt" TIMESTAMPTZ NOT NULL,
    "dueAt" TIMESTAMPTZ NOT NULL,
    "groupsAt" TIMESTAMPTZ,
    "groupsByRefresh" BOOLEAN NOT NULL DEFAULT false,
    "missingSince" TIMESTAMPTZ,
    "groupsProblem" TEXT,

    CONSTRAINT "SignOnIdentity_pkey" PRIMARY KEY ("userId")
);

-- CreateIndex
CREATE UNIQUE INDEX "SignOnIdentity_issuer_subject_key" ON "SignOnIdentity"("issuer", "subject");

-- AddForeignKey
ALTER TABLE "SignOnIdentity" ADD CONSTRAINT "SignOnIdentity_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AlterTable
ALTER TABLE "ModelKey" ADD COLUMN     "auth" TEXT,
ADD COLUMN     "headerNames" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "protocol" TEXT,
ADD COLUMN     "sealedHeaders" TEXT;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "protocol" TEXT;

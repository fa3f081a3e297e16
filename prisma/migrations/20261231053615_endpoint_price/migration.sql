-- AlterTable
ALTER TABLE "ModelKey" ADD COLUMN     "price" JSONB;

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "endpointPrice" JSONB;

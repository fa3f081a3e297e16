import { handleOpenApi } from "@lazy/api/openapi-handler";
import { getEngine } from "@/server/engine";

export const dynamic = "force-dynamic";

export function GET(): Response {
  return handleOpenApi(getEngine());
}

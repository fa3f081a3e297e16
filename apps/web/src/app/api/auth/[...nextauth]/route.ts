import type { NextRequest } from "next/server";
import { handleAuth } from "@/server/auth";
import { getEngine } from "@/server/engine";

function handle(request: NextRequest): Promise<Response> {
  return handleAuth(getEngine(), request);
}

export { handle as GET, handle as POST };

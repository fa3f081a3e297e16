import { handleMcp } from "@lazy/api/mcp-handler";
import { getEngine } from "@/server/engine";

const handle = (request: Request): Promise<Response> => handleMcp(getEngine(), request);

export { handle as DELETE, handle as GET, handle as POST };

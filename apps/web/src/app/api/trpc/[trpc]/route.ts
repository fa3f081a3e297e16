import { handleTrpc } from "@lazy/api/trpc-handler";
import { getEngine } from "@/server/engine";

const handle = (request: Request): Promise<Response> => handleTrpc(getEngine(), request);

export { handle as GET, handle as POST };

import { serveFiles } from "@lazy/engine/features/files/serve-files";
import { getEngine } from "@/server/engine";

const handle = (request: Request): Promise<Response> => serveFiles(getEngine(), request);

export { handle as GET, handle as HEAD, handle as PUT };

import { serveAttachments } from "@lazy/engine/features/attachments/serve-attachments";
import { getEngine } from "@/server/engine";

const handle = (request: Request): Promise<Response> => serveAttachments(getEngine(), request);

export { handle as GET, handle as HEAD, handle as PUT };

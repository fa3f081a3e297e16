import { receiveDelivery } from "@lazy/engine/github/receive-delivery";
import { getEngine } from "@/server/engine";

export const POST = (request: Request): Promise<Response> => receiveDelivery(getEngine(), request);

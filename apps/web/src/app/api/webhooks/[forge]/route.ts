import { receiveDelivery } from "@lazy/engine/features/forges/receive-delivery";
import { getEngine } from "@/server/engine";
import { withLength } from "@/server/with-length";

export const POST = (request: Request): Promise<Response> =>
  receiveDelivery(getEngine(), request).then(withLength);

import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";

const post = (session: ClientHttp2Session, path: string): ClientHttp2Stream =>
  session.request({ ":method": "POST", ":path": path }).on("error", () => {});

export const isUsable = (session: ClientHttp2Session): boolean => !session.destroyed && !session.closed;

/**
 * A request to the supervisor, which is asked to reset the stream if it is destroyed here. An HTTP/2 server
 * hangs up on a client that itself resets 1,000 streams in a burst, and Node 20 cannot raise that limit.
 */
export function openStream(session: ClientHttp2Session, path: string): ClientHttp2Stream {
  const stream = post(session, path);
  const destroy = stream.destroy.bind(stream);
  let isDropping = false;
  stream.destroy = (error) => {
    if (stream.closed || stream.pending || !isUsable(session)) return destroy(error);
    if (isDropping) return stream;
    isDropping = true;
    post(session, `/drop/${stream.id}`)
      .on("close", () => destroy(error))
      .end()
      .resume();
    return stream;
  };
  return stream;
}

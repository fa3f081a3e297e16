// A project's dev server, for previews. It has no packages to install, so it speaks WebSocket by hand.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const PAGE = `<!doctype html><title>Shop</title><h1>${readFileSync("title.txt", "utf8")}</h1><output></output>
<script>
const socket = new WebSocket(location.origin.replace("http", "ws") + "/live");
const say = (words) => (document.querySelector("output").textContent = words);
socket.onopen = () => socket.send("ping");
socket.onmessage = ({ data }) => say(data);
socket.onclose = () => say("closed");
</script>`;
const LARGE = Buffer.alloc(16_000_000);

const server = createServer(async (request, response) => {
  const { url, headers } = request;
  if (url === "/exit") process.exit(3);
  if (url === "/large") return response.end(LARGE);
  // Answers at once, and takes none of the body.
  if (url === "/slow") return response.flushHeaders();
  if (url !== "/echo") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  response.writeHead(201, {
    location: "http://localhost:3000/next",
    "set-cookie": ["cart=1; Domain=localhost; Path=/", "lazy-preview=forged"],
  });
  response.end(JSON.stringify({ headers, body: await text(request) }));
});

server.on("upgrade", ({ headers }, socket) => {
  const accept = createHash("sha1").update(
    `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`,
  );
  socket.write(
    `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept.digest("base64")}\r\n\r\n`,
  );
  socket.on("error", () => {});
  socket.on("data", (frame) => {
    const reply = `echo ${frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)])}`;
    if (frame[0] === 0x81)
      socket.write(Buffer.concat([Buffer.from([0x81, reply.length]), Buffer.from(reply)]));
  });
});
server.listen(3000, "localhost");

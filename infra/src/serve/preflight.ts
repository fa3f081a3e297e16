import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import { query } from "../postgres/server";
import { Problem, reasonOf } from "../problem";
import { tryPort } from "../processes/ports";
import type { Config } from "./config";

export async function checkPort({ port, host }: Config): Promise<void> {
  await tryPort(port, host).catch((error: NodeJS.ErrnoException) => {
    const other = `\`PORT=${port < 1024 || port === 65535 ? 3000 : port + 1} npm start\``;
    if (error.code === "EADDRINUSE") {
      throw new Problem(`Port ${port} is in use. Stop the program that has it, or choose another: ${other}.`);
    }
    if (error.code === "EACCES")
      throw new Problem(`This user may not listen on port ${port}. Choose another: ${other}.`);
    throw new Problem(
      `Lazy cannot listen on LAZY_HOST=${host} (${error.code}). Use an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all of them.`,
    );
  });
}

/** The addresses hold passwords, so no message repeats them. */
export async function checkServers({ databaseUrl, redisUrl }: Config): Promise<void> {
  if (databaseUrl) {
    await query(databaseUrl, "SELECT 1").catch((error) => {
      throw new Problem(
        `The database at DATABASE_URL cannot be used: ${reasonOf(error)}. Check the address and that the server is running, or unset DATABASE_URL to use a private database.`,
      );
    });
  }
  if (redisUrl) {
    await pingRedis(new URL(redisUrl)).catch((error) => {
      throw new Problem(
        `Redis at REDIS_URL cannot be used: ${reasonOf(error)}. Check the address and that the server is running, or unset REDIS_URL to keep the queue in PostgreSQL.`,
      );
    });
  }
}

async function pingRedis(url: URL): Promise<void> {
  const target = { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || 6379) };
  const socket = url.protocol === "rediss:" ? connectTls(target) : connect(target);
  const credentials = [url.username, url.password].filter(Boolean).map(decodeURIComponent);
  const words = url.password ? ["AUTH", ...credentials] : ["PING"];
  socket.setTimeout(10_000, () => socket.destroy(new Error("it did not answer")));
  socket.on("end", () => socket.destroy(new Error("it closed the connection")));
  socket.write(
    `*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join("")}`,
  );
  try {
    const reply = String((await once(socket, "data"))[0]).trim();
    if (reply.startsWith("+")) return;
    throw new Error(
      reply.startsWith("-") ? reply.slice(1).replace(/\.$/, "") : "what answers there is not Redis",
    );
  } finally {
    socket.destroy();
  }
}

import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import ssh2 from "ssh2";

/** Serves one bare repository over SSH on a loopback port, to the public keys that are in `authorised`. */
export async function startSshServer(repository: string) {
  const authorised: string[] = [];
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  const hostKey = privateKey.export({ type: "sec1", format: "pem" });
  const server = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (attempt) => {
      if (attempt.method !== "publickey") return attempt.reject(["publickey"]);
      const key = authorised
        .map((text) => ssh2.utils.parseKey(text))
        .find((known) => known.getPublicSSH().equals(attempt.key.data));
      const proven =
        key && (!attempt.signature || key.verify(attempt.blob, attempt.signature, attempt.hashAlgo) === true);
      return proven ? attempt.accept() : attempt.reject(["publickey"]);
    });
    client.on("session", (acceptSession) => {
      acceptSession().on("exec", (accept, _reject, { command }) => {
        const channel = accept();
        const child = spawn("git", [
          command.startsWith("git-receive-pack") ? "receive-pack" : "upload-pack",
          repository,
        ]);
        channel.pipe(child.stdin).on("error", () => {});
        child.stdout.pipe(channel, { end: false });
        child.on("close", (code) => {
          channel.exit(code ?? 1);
          channel.end();
        });
      });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `ssh://git@127.0.0.1:${port}/repository.git`, authorised, close: () => void server.close() };
}

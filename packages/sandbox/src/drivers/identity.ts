import { SANDBOX_HOME } from "./driver";

const HOST_NAME = /^[a-z0-9_][a-z0-9_.-]{0,252}$/i;

/** The files that give a sandbox its user and its host names. */
export function identityFiles(
  user: { uid: number; gid: number },
  hosts: string[] = [],
): Record<string, string> {
  const wrong = hosts.find((name) => !HOST_NAME.test(name));
  if (wrong !== undefined) throw new Error(`${JSON.stringify(wrong)} is not a host name.`);
  return {
    "/etc/passwd": `agent:x:${user.uid}:${user.gid}::${SANDBOX_HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
    "/etc/group": `agent:x:${user.gid}:\nnogroup:x:65534:\n`,
    "/etc/hosts": `127.0.0.1 ${["localhost", "sandbox", ...hosts].join(" ")}\n::1 localhost\n`,
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
  };
}

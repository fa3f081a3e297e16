import fc from "fast-check";
import { expect, test } from "vitest";
import { parseOrigin } from "./origin";
import { credentialsKept } from "./origin-credential";

const address = fc
  .tuple(
    fc.constantFrom("http", "https", "ssh"),
    fc.constantFrom("git.example.com", "GIT.example.com", "git.example.com.evil.test", "example.com"),
    fc.constantFrom("", ":80", ":443", ":8443"),
    fc.constantFrom("a/b.git", "git.example.com/b"),
  )
  .map(([scheme, host, port, path]) => `${scheme}://${host}${port}/${path}`);

test("a token stays exactly while the web origin does, and a key while the address is an SSH one", () => {
  fc.assert(
    fc.property(address, address, (from, to) => {
      expect(credentialsKept(parseOrigin(from), parseOrigin(to))).toEqual({
        token: to.startsWith("http") && new URL(from).origin === new URL(to).origin,
        key: to.startsWith("ssh"),
      });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

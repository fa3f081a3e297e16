import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { mayAskProxyFor } from "@lazy/core/access/addresses";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { privateAuthorities } from "./authorities";
import { checkNetwork } from "./check-network";
import { readNoProxy } from "./no-proxy";
import { proxyFor, targetOf } from "./proxies";

const SEED = { seed: 24 };
const wayTo = (url, env) => proxyFor(targetOf(new URL(url)), env);

test.each([
  ["*", "https://a.example", true],
  ["example.com", "https://example.com", true],
  ["example.com", "https://git.EXAMPLE.com.", true],
  ["example.com", "https://badexample.com", false],
  [".example.com", "https://example.com", true],
  ["*.example.com", "https://a.b.example.com", true],
  [" a.example ,, b.example c.example", "https://c.example", true],
  ["a.example:443", "https://a.example", true],
  ["a.example:443", "https://a.example:8443", false],
  ["https://a.example/", "https://a.example", true],
  ["10.1.2.3", "https://10.1.2.3", true],
  ["2.3", "https://10.1.2.3", false],
  ["10.0.0.0/8", "https://10.1.2.3", true],
  ["10.0.0.0/8", "https://11.1.2.3", false],
  ["10.0.0.0/8", "https://[fd00::1]", false],
  ["fd00:0::1", "https://[fd00::1]", true],
  ["[fd00::1]:8443", "https://[fd00::1]:8443", true],
  ["[fd00::1]:8443", "https://[fd00::1]", false],
  ["fd00::/8", "https://[fd12::1]", true],
  ["", "https://localhost", true],
  ["", "https://127.0.0.2", true],
  ["", "https://[::1]", true],
])("with NO_PROXY=%j, whether %s is dialled directly is %s", (NO_PROXY, url, isDirect) => {
  expect(wayTo(url, { HTTPS_PROXY: "proxy.example", NO_PROXY }) === null).toBe(isDirect);
});

test("a list covers a name just when an entry is its last whole labels, with its port or none", () => {
  const labels = fc.array(fc.constantFrom("a", "b", "ab", "a-b"), { minLength: 1, maxLength: 3 });
  const entry = fc.record({
    labels,
    lead: fc.constantFrom("", ".", "*."),
    port: fc.constantFrom(null, 80, 443),
    gap: fc.constantFrom(",", " , ", " ", "\n"),
  });
  const covers = fc.property(fc.array(entry), labels, fc.constantFrom(80, 443), (entries, host, port) => {
    const list = entries.map(
      (one) => one.lead + one.labels.join(".") + (one.port ? `:${one.port}` : "") + one.gap,
    );
    const expected = entries.some(
      (one) => (one.port ?? port) === port && String(host.slice(-one.labels.length)) === String(one.labels),
    );
    expect(readNoProxy(list.join("").toUpperCase())(host.join("."), port)).toBe(expected);
  });
  fc.assert(covers, { ...SEED, numRuns: 200 });
});

test("each scheme has its own variable, in either case, and the lower case wins", () => {
  const env = {
    HTTP_PROXY: "plain.example:3128",
    HTTPS_PROXY: "upper.example",
    https_proxy: "https://lower.example",
  };
  expect(wayTo("http://a.example", env)).toMatchObject({
    host: "plain.example",
    port: 3128,
    isSecure: false,
  });
  expect(wayTo("https://a.example", env)).toMatchObject({ host: "lower.example", port: 443, isSecure: true });
  expect(wayTo("https://a.example", { ...env, https_proxy: " " }).host).toBe("upper.example");
  expect(wayTo("https://a.example", { ...env, no_proxy: "a.example" })).toBeNull();
  expect(wayTo("https://a.example", { HTTP_PROXY: "plain.example" })).toBeNull();
});

test("a host in NO_PROXY is reached even if the proxy is of a kind that Lazy cannot use", () => {
  const env = { HTTPS_PROXY: "socks5://proxy.example", NO_PROXY: "lazy.example" };
  expect(wayTo("https://lazy.example", env)).toBeNull();
  expect(() => wayTo("https://other.example", env)).toThrow("HTTPS_PROXY must be");
});

test("any login that is percent-encoded is read back whole", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  const readsBack = fc.property(text, text, fc.constantFrom("", "http://"), (user, password, scheme) => {
    const HTTPS_PROXY = `${scheme}${encodeURIComponent(user)}:${encodeURIComponent(password)}@[fd00::1]:3128`;
    expect(wayTo("https://a.example", { HTTPS_PROXY })).toMatchObject({
      host: "fd00::1",
      login: { user, password },
    });
  });
  fc.assert(readsBack, SEED);
});

test.each([
  ["HTTPS_PROXY", "socks5://ana:hunter2@proxy.example"],
  ["HTTPS_PROXY", "http://ana:12/hunter2@proxy.example"],
  ["http_proxy", "http://ana:hunter2#@proxy.example"],
  ["HTTP_PROXY", "ana:hunter2@proxy.example:port"],
  ["NO_PROXY", "10.0.0.0/33"],
  ["NO_PROXY", "http://ana:hunter2@proxy.example:3128"],
  ["NODE_EXTRA_CA_CERTS", "/no/such/file.pem"],
  ["SSL_CERT_FILE", import.meta.filename],
])("%s=%s stops the start, by name and without the password", (name, value) => {
  const check = () => checkNetwork({ HTTPS_PROXY: "proxy.example", [name]: value });
  expect(check).toThrow(new RegExp(`^${name} (?!.*hunter2)`));
});

test("an authority in the system's folder is found, without the key beside it", () => {
  const folder = mkdtempSync(join(tmpdir(), "lazy-anchors-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  expect(privateAuthorities({}, [folder, join(folder, "none")])).toEqual([]);
  mkdirSync(join(folder, "acme"));
  writeFileSync(join(folder, "acme/root.crt"), `a private key\n${rootCertificates[0]}\n`);
  expect(privateAuthorities({}, [folder])).toEqual([rootCertificates[0]]);
});

test("an authority's file reads the same in UTF-16, with CRLF, and pasted with an indent", () => {
  const folder = mkdtempSync(join(tmpdir(), "lazy-anchors-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [pem] = rootCertificates;
  const file = join(folder, "root.pem");
  for (const saved of [Buffer.from(`\uFEFF${pem}`, "utf16le"), pem.replaceAll("\n", " \r\n    ")]) {
    writeFileSync(file, saved);
    expect(privateAuthorities({ NODE_EXTRA_CA_CERTS: file }, [])).toEqual([pem]);
  }
});

test("a proxy is asked for a name that is unknown here only if it could be public, or is listed", () => {
  const internal = [
    "wiki",
    "wiki.",
    "db.internal",
    "DB.Internal.",
    "nas.local",
    "a.localhost",
    "web.lazy.svc",
  ];
  const numeric = ["2130706433", "127.1", "0x7f.0x1", "010.0.0.1", "10.0.0.1."];
  expect([...internal, ...numeric].filter((host) => mayAskProxyFor([], host, []))).toEqual([]);
  expect(mayAskProxyFor([], "git.example.com", [])).toBe(true);
  expect(mayAskProxyFor(["db.internal"], "db.internal", [])).toBe(true);
  expect(mayAskProxyFor([], "git.example.com", ["8.8.8.8"])).toBe(true);
  expect(mayAskProxyFor([], "git.example.com", ["8.8.8.8", "10.0.0.1"])).toBe(false);
  // Octal here, and perhaps decimal at the proxy.
  expect(mayAskProxyFor([], "010.0.0.1", ["8.0.0.1"])).toBe(false);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "../problem";
import { describeChildren } from "./children";
import { readConfig } from "./config";

const token = "t".repeat(32);

test.each([
  [{ PORT: "http" }, /^PORT must be a number/],
  [{ PORT: "0" }, /^PORT must be a number/],
  [{ PORT: "65536" }, /^PORT must be a number/],
  [{ LAZY_ADMIN_EMAIL: "owner@example.test" }, /without LAZY_ADMIN_TOKEN/],
  [{ LAZY_ADMIN_TOKEN: token }, /without LAZY_ADMIN_EMAIL/],
  [{ LAZY_ADMIN_PASSWORD: "a password" }, /without LAZY_ADMIN_EMAIL and LAZY_ADMIN_TOKEN/],
  [{ LAZY_ADMIN_EMAIL: "owner@example.test", LAZY_ADMIN_TOKEN: "short" }, /LAZY_ADMIN_TOKEN must have 32/],
  [{ LAZY_SANDBOX: "off" }, /^LAZY_SANDBOX must be bubblewrap, docker, podman or none/],
  [{ LAZY_PUBLIC_URL: "lazy.example.test" }, /LAZY_PUBLIC_URL must be an address/],
  [{ DATABASE_URL: "mysql://db", REDIS_URL: "db:6379" }, /DATABASE_URL must .*\nREDIS_URL must/],
])("%o is refused by name", (env, message) => {
  expect(() => readConfig(env)).toThrow(message);
});

test("empty variables count as unset, and a relative data folder is where the person was", () => {
  expect(readConfig({ PORT: "", DATABASE_URL: " ", LAZY_DATA_DIR: "data", INIT_CWD: "/srv" })).toMatchObject({
    port: 3000,
    host: "127.0.0.1",
    publicUrl: "http://localhost:3000",
    databaseUrl: undefined,
    dataDir: "/srv/data",
  });
});

test.each([
  ["0.0.0.0", "http://127.0.0.1:3000"],
  ["[::1]", "http://[::1]:3000"],
  ["192.0.2.7", "http://192.0.2.7:3000"],
])("a server on %s is reached at %s", (LAZY_HOST, localUrl) => {
  expect(readConfig({ LAZY_HOST }).localUrl).toBe(localUrl);
});

test("any PORT is either a usable port or a plain refusal", () => {
  const property = fc.property(
    fc.oneof(fc.string(), fc.integer().map(String), fc.double().map(String)),
    (PORT) => {
      try {
        const { port } = readConfig({ PORT });
        return Number.isInteger(port) && port >= 1 && port <= 65535;
      } catch (error) {
        return error instanceof Problem;
      }
    },
  );
  expect(fc.check(property, { seed: 1 }).counterexample).toBeNull();
});

test("children get Lazy's variables and none of the shell's keys", () => {
  const config = readConfig({
    ANTHROPIC_API_KEY: "x",
    LAZY_SLOTS: "2",
    LAZY_SECRET_KEY: token,
    LAZY_URL: "http://other",
    DOCKER_CONTEXT: "work",
  });
  const secrets = { secretKey: "generated", runnerToken: "runner", postgresPassword: "password" };
  const { env } = describeChildren("production", config, secrets, "postgresql://db").worker;
  expect(env).toMatchObject({
    LAZY_SLOTS: "2",
    LAZY_SECRET_KEY: token,
    LAZY_RUNNER_TOKEN: "runner",
    DOCKER_CONTEXT: "work",
    LAZY_URL: "http://127.0.0.1:3000",
  });
  expect(env).not.toHaveProperty("ANTHROPIC_API_KEY");
});

import { expect, test } from "vitest";
import { readTurnsEnv, readWorkerEnv } from "./env";

const GB = 2 ** 30;
const needed = { LAZY_URL: "http://127.0.0.1:3000/", LAZY_RUNNER_TOKEN: "token" };

test.each([
  [1, 2],
  [16, 14],
  [512, 32],
])("a machine with %i GB gets %i slots", (gigabytes, slots) => {
  expect(readTurnsEnv(needed, gigabytes * GB).slots).toBe(slots);
});

test("LAZY_SANDBOX_MOUNTS lists folders with commas between", () => {
  const env = { LAZY_URL: "http://localhost", LAZY_RUNNER_TOKEN: "token" };
  expect(readTurnsEnv({ ...env, LAZY_SANDBOX_MOUNTS: " /opt/a b, /srv/c," }).shown).toEqual([
    "/opt/a b",
    "/srv/c",
  ]);
});

test("Redis is the queue if it is set, else the database, else there is none", () => {
  const backend = (more: object) => readTurnsEnv({ ...needed, ...more }).backend;
  expect(backend({ REDIS_URL: "redis://r", DATABASE_URL: "postgresql://d" })).toEqual({
    redisUrl: "redis://r",
  });
  expect(backend({ REDIS_URL: "", DATABASE_URL: "postgresql://d" })).toEqual({
    databaseUrl: "postgresql://d",
  });
  expect(backend({})).toBeNull();
});

test("each wrong variable is named, with what to put there", () => {
  expect(() => readTurnsEnv({ LAZY_SLOTS: "many" })).toThrow(
    /LAZY_URL: set it.*LAZY_RUNNER_TOKEN: set it.*LAZY_SLOTS: use a whole number/,
  );
  expect(() => readWorkerEnv({ LAZY_ROLES: "control,trns" })).toThrow("LAZY_ROLES: use control, turns");
  expect(() => readTurnsEnv({ ...needed, LAZY_SANDBOX: "off" })).toThrow("LAZY_SANDBOX must be");
  expect(() => readTurnsEnv({ ...needed, LAZY_SANDBOX_CPUS: "all" })).toThrow(
    "LAZY_SANDBOX_CPUS: use a number",
  );
  expect(readWorkerEnv({}).roles).toEqual(["control", "turns"]);
});

import { createEngine } from "@lazy/engine/create-engine";
import { startControl } from "@lazy/engine/jobs/start-control";
import { current, halts, step } from "./halting-steps";

// The real control role, for a test to kill. Its accepts halt at chosen steps, so that one SIGKILL cuts off
// many of them, each at its own point.

/**
 * A halted job keeps its slot, so halting takes several consumers. Otherwise there is one: on a busy machine a
 * second would get a job's resent copy, and each of its tries at the lease would count as steps of the accept.
 */
const CONSUMERS = halts.some(({ before }) => before) ? 3 : 1;

const engine = createEngine(process.env);
const counted = engine.db.$extends({
  query: {
    $allOperations({ model = "sql", operation, args, query }) {
      // A lease is renewed by the clock, at no fixed step.
      if (model === "TargetLease" && operation === "updateMany") return query(args);
      const isLasting = !/^(find|count)/.test(operation) && !current.getStore()?.inTransaction;
      return step(`${model}.${operation}`, isLasting, () => query(args));
    },
  },
});

const replaced = {
  $transaction: (write) =>
    counted.$transaction(async (tx) => {
      const result = await current.run({ ...current.getStore(), inTransaction: true }, async () => write(tx));
      return step("COMMIT", true, async () => result);
    }),
};

const { queue } = engine;
engine.db = new Proxy(counted, { get: (db, name) => replaced[name] ?? db[name] });
engine.queue = { ...queue, enqueue: (job, when) => step("enqueue", true, () => queue.enqueue(job, when)) };
for (let count = 0; count < CONSUMERS; count++) startControl(engine);
// So that it cannot outlive a test that dies.
process.stdin.resume().on("end", () => process.exit(1));

import { refuseNewAccess, refuseWholeAccount, type TokenLimits } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import type { Lease } from "@lazy/core/runner/lease";
import { PROTOCOL } from "@lazy/core/runner/protocol";
import { once, type Receipt } from "@lazy/engine/kernel/access/act";
import {
  type Caller,
  type Person,
  type RunnerCaller,
  requireCaller,
} from "@lazy/engine/kernel/access/caller";
import { sendInput, withSend } from "@lazy/engine/kernel/access/sends";
import { assertAllowed } from "@lazy/engine/kernel/access/token-limits";
import type { Engine } from "@lazy/engine/kernel/engine";
import { assertWasGiven } from "@lazy/engine/runs/connector-work";
import { showTask } from "@lazy/engine/views/show-task";
import { initTRPC } from "@trpc/server";
import type { z } from "zod";
import { causeOf, errorShape } from "./trpc-errors";

/** `from` is the request's network address, and `protocol` the version that a runner speaks. */
export type Context = { engine: Engine; caller: Caller | null; from?: string | undefined; protocol?: number };

const trpc = initTRPC.context<Context>().create({
  errorFormatter: ({ error }) => errorShape(causeOf(error)),
  sse: {
    ping: { enabled: true, intervalMs: 5000 },
    client: { reconnectAfterInactivityMs: 15_000 },
  },
});

export const router = trpc.router;

export const anyone = trpc.procedure;

export const person = anyone.use(({ ctx, next }) =>
  next({ ctx: { caller: requireCaller(ctx.caller, "person") } }),
);

function personUnless(refuse: (limits: TokenLimits) => string | null) {
  return person.use(({ ctx, next }) => {
    assertAllowed(refuse(ctx.caller.limits));
    return next();
  });
}

// The engine applies a token's limits when it finds a team or a project. These tiers are for calls that name none.
export const accountHolder = personUnless((limits) => refuseWholeAccount(limits, "administer"));
export const connectorHolder = personUnless((limits) => refuseWholeAccount(limits, "steer"));
export const accessMaker = personUnless(refuseNewAccess);

/** A person's call that takes an `idempotency_key`. Its resolver is `actingOnce` or `thenShow`. */
export function send<Shape extends z.ZodRawShape>(fields: z.ZodObject<Shape>) {
  return person.input(fields.extend(sendInput.shape)).use(async ({ ctx, path, input, next }) => {
    const keyed = input as z.infer<typeof sendInput>;
    return next({ ctx: { caller: await withSend(ctx.engine, ctx.caller, path, keyed) } });
  });
}

function assertSameProtocol({ protocol }: Context): void {
  if (protocol === PROTOCOL) return;
  throw new LazyError(
    "wrong_version",
    `This worker or connector is of another release than the server, which speaks runner protocol ${PROTOCOL}. Upgrade it to the server's release.`,
  );
}

export const runner = anyone.use(({ ctx, next }) => {
  const caller = requireCaller(ctx.caller, "runner");
  assertSameProtocol(ctx);
  return next({ ctx: { caller } });
});

/** A person's call from a program that is about to become a runner, and so can be refused before it starts. */
export const futureRunner = connectorHolder.use(({ ctx, next }) => {
  assertSameProtocol(ctx);
  return next();
});

/** Wraps an engine operation as a resolver. */
export function asPerson<Input, Output>(operation: (engine: Engine, caller: Person, input: Input) => Output) {
  return ({ ctx, input }: { ctx: { engine: Engine; caller: Person }; input: Input }): Output =>
    operation(ctx.engine, ctx.caller, input);
}

/** Like `asPerson`, for an operation that writes through `act`. A repeated send gets its first receipt. */
export function actingOnce<Input, Done extends Partial<Receipt>>(
  operation: (engine: Engine, caller: Person, input: Input) => Promise<Done>,
) {
  return asPerson(
    async (engine, caller, input: Input) =>
      (await once(engine, caller, () => operation(engine, caller, input))).receipt,
  );
}

/** Like `actingOnce`, but answers with the task as the operation left it. */
export function thenShow<Input extends { project: string }>(
  operation: (engine: Engine, caller: Person, input: Input) => Promise<Receipt>,
) {
  return asPerson(async (engine, caller, input: Input) => {
    const { task_id } = await actingOnce(operation)({ ctx: { engine, caller }, input });
    return showTask(engine, caller, { project: input.project, task: task_id });
  });
}

type AsRunner<Input> = { ctx: { engine: Engine; caller: RunnerCaller }; input: Input };

export function asRunner<Input, Output>(
  operation: (engine: Engine, caller: RunnerCaller, input: Input) => Output,
) {
  return ({ ctx, input }: AsRunner<Input>): Output => operation(ctx.engine, ctx.caller, input);
}

/** For a runner's call about a lease, which that runner must hold. */
export function asHolder<Input extends Lease | { lease: Lease }, Output>(
  operation: (engine: Engine, input: Input, caller: RunnerCaller) => Promise<Output>,
) {
  return asRunner(async (engine, caller, input: Input) => {
    await assertWasGiven(engine, caller, "lease" in input ? input.lease : input);
    return operation(engine, input, caller);
  });
}

/** For an operation that does not care who is calling. */
export function asAnyone<Input, Output>(operation: (engine: Engine, input: Input) => Output) {
  return ({ ctx, input }: { ctx: { engine: Engine }; input: Input }): Output => operation(ctx.engine, input);
}

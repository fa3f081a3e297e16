import { type Architecture, allowedCalls } from "./allowed-calls";

/** Classic BPF. A jump skips `ifTrue` or `ifFalse` instructions. */
type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];
const [IF_EQUAL, IF_GREATER, IF_ANY_BIT] = [0x15, 0x25, 0x45];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const answer = (action: number): Instruction => [0x06, 0, 0, action];

/** Offsets in the kernel's `seccomp_data`. The kernel ignores the upper half of the arguments that are checked. */
const [NUMBER, ABI, FIRST_ARGUMENT] = [0, 4, 16];
const NATIVE_ABI = { x64: 0xc000003e, arm64: 0xc00000b7 };

const ALLOW = answer(0x7fff0000);
const KILL = answer(0x80000000);
const EPERM = answer(0x00050001);
const ENOSYS = answer(0x00050026);

function allowOnly(...values: number[]): Instruction[] {
  const tests = values.map((value, at): Instruction => [IF_EQUAL, values.length - at, 0, value]);
  return [load(FIRST_ARGUMENT), ...tests, EPERM, ALLOW];
}

/** Every `CLONE_NEW*` flag that `clone` takes. */
const NEW_NAMESPACES = 0x7e020000;
/** Unix, IPv4, IPv6 and netlink. No network namespace confines some of the others, such as `AF_VSOCK`. */
const SOCKET_FAMILIES = allowOnly(1, 2, 10, 16);
const [PER_LINUX32, UNAME26, QUERY] = [0x8, 0x20000, 0xffffffff];

const BY_ARGUMENT: Record<string, Instruction[]> = {
  clone: [load(FIRST_ARGUMENT), [IF_ANY_BIT, 0, 1, NEW_NAMESPACES], EPERM, ALLOW],
  socket: SOCKET_FAMILIES,
  socketpair: SOCKET_FAMILIES,
  personality: allowOnly(0, PER_LINUX32, UNAME26, PER_LINUX32 | UNAME26, QUERY),
};

/** Its flags lie in memory, where no filter can read them. On ENOSYS, the C library falls back to `clone`. */
const CLONE3 = 435;

const [ALLOWED, REFUSED, MISSING] = [[ALLOW], [EPERM], [ENOSYS]];

function instructionsFor(architecture: Architecture): Instruction[] {
  const calls = allowedCalls(architecture);
  const ruleOf = (number: number): Instruction[] => {
    const name = calls.get(number);
    if (name) return BY_ARGUMENT[name] ?? ALLOWED;
    return number === CLONE3 ? MISSING : REFUSED;
  };
  const rules = Array.from({ length: Math.max(...calls.keys()) + 1 }, (_, number) => ruleOf(number));
  return [
    // A 32-bit call has other numbers, and `socketcall` would hide a socket's family.
    ...([load(ABI), [IF_EQUAL, 1, 0, NATIVE_ABI[architecture]], KILL, load(NUMBER)] satisfies Instruction[]),
    // One comparison for each run of numbers that share a rule.
    ...rules.flatMap((rule, number): Instruction[] =>
      rule === rules[number + 1] ? [] : [[IF_GREATER, rule.length, 0, number], ...rule],
    ),
    // Newer calls, and all of x32's, look as they do on an older kernel, so that programs fall back.
    ENOSYS,
  ];
}

export const NO_FILTER = "Lazy has a system call filter only for x86-64 and arm64.";

/** The program that bubblewrap's `--seccomp` reads. */
export function seccompFilter(architecture: string = process.arch): Buffer {
  if (architecture !== "x64" && architecture !== "arm64") throw new Error(NO_FILTER);
  const instructions = instructionsFor(architecture);
  const program = Buffer.alloc(instructions.length * 8);
  for (const [at, [code, ifTrue, ifFalse, operand]] of instructions.entries()) {
    program.writeUInt16LE(code, at * 8);
    program.set([ifTrue, ifFalse], at * 8 + 2);
    program.writeUInt32LE(operand, at * 8 + 4);
  }
  return program;
}

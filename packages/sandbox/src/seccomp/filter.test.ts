import { execFileSync, spawnSync } from "node:child_process";
import { constants } from "node:os";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bubblewrap } from "../drivers/bubblewrap";
import { openSandbox, type Sandbox } from "../sandbox";
import { allowedCalls } from "./allowed-calls";
import { seccompFilter } from "./filter";

const { EPERM, ENOSYS } = constants.errno;
const NEW_NAMESPACE = [0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000];
/** Invalid without CLONE_VM, so that no process is made. */
const CLONE_SIGHAND = 0x800;

/** Numbers on x86-64 and arm64, and arguments that do nothing, which the kernel rejects with another error. */
const REFUSED = {
  unshare: [272, 97, -1],
  setns: [308, 268, -1, 0],
  mount: [165, 40, 1, 1, 1, 0, 1],
  umount2: [166, 39, 0, -1],
  open_tree: [428, 428, -1, 0, -1],
  chroot: [161, 51, 0],
  add_key: [248, 217, 0, 0, 0, 0, 0],
  keyctl: [250, 219, -1],
  bpf: [321, 280, -1, 0, 0],
  perf_event_open: [298, 241, 0, 0, 0, -1, -1],
  io_uring_setup: [425, 425, 0, 0],
  io_uring_enter: [426, 426, -1, 0, 0, 0, 0, 0],
  userfaultfd: [323, 282, -1],
  kcmp: [312, 272, -1, -1, 0, 0, 0],
  pidfd_getfd: [438, 438, -1, -1, -1],
  mbind: [237, 235, 0, 0, -1, 0, 0, 0],
  "personality(ADDR_NO_RANDOMIZE)": [135, 92, 0x40000],
  "socket(AF_VSOCK)": [41, 198, 40, -1, 0],
  "socket(AF_VSOCK) with upper bits": [41, 198, 2 ** 32 + 40, -1, 0],
  "socket(AF_ALG)": [41, 198, 38, -1, 0],
  "socketpair(AF_TIPC)": [53, 199, 30, -1, 0, 0],
  ...Object.fromEntries(NEW_NAMESPACE.map((flag) => [`clone(${flag})`, [56, 220, flag | CLONE_SIGHAND, 0]])),
};
const MISSING = { clone3: [435, 435, 0, 0] };
const PASSED_ON = {
  "clone()": [56, 220, CLONE_SIGHAND, 0],
  "socket(AF_INET6)": [41, 198, 10, -1, 0],
  "personality(query)": [135, 92, 0xffffffff],
  ptrace: [101, 117, 2, -1, 0, 0],
};
const all = (calls, value) => Object.fromEntries(Object.keys(calls).map((name) => [name, value]));

describe("in a real sandbox", () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openSandbox({ mounts: [] }, bubblewrap);
  });
  afterAll(() => sandbox.close());

  async function inside(...argv: string[]) {
    let output = "";
    const exit = await sandbox.run({ argv }, { stdout: (data) => (output += data) }).exit;
    return { ...exit, output };
  }
  const outside = (...[program, ...args]: string[]) => ({ output: String(execFileSync(program, args)) });

  async function errorsOf(calls: Record<string, number[]>, where) {
    const lines = Object.values(calls).map(
      ([x64, arm64, ...args]) =>
        `$! = 0; syscall(${[{ x64, arm64 }[process.arch], ...args]}); print $! + 0, " ";`,
    );
    const errors = (await where("perl", "-e", lines.join(""))).output.split(" ");
    return Object.fromEntries(Object.keys(calls).map((name, at) => [name, Number(errors[at])]));
  }

  test("namespaces, mounts, key rings, BPF, io_uring and odd socket families are refused", async () => {
    expect(await errorsOf(REFUSED, inside)).toEqual(all(REFUSED, EPERM));
  });

  test("clone3 seems not to exist, and ordinary arguments get the kernel's own answer", async () => {
    expect(await errorsOf(MISSING, inside)).toEqual(all(MISSING, ENOSYS));
    expect(await errorsOf(PASSED_ON, inside)).toEqual(await errorsOf(PASSED_ON, outside));
  });

  test("every process is filtered, bubblewrap's own first one too", async () => {
    const { output } = await inside("sh", "-c", "grep -h ^Seccomp: /proc/[0-9]*/status");
    expect(new Set(output.trim().split("\n"))).toEqual(new Set(["Seccomp:\t2"]));
  });

  /** Maps a page, and runs `getpid` by `int 0x80` from it. */
  const CALL_AS_I386 = `$page = syscall(9, 0, 4096, 7, 0x22, -1, 0); pipe(R, W);
    syswrite(W, "\\xb8\\x14\\0\\0\\0\\xcd\\x80\\xc3"); syscall(0, fileno(R), $page, 8);
    require DynaLoader; DynaLoader::dl_install_xsub("main::call", $page); call();`;
  const runs32Bit = process.arch === "x64" && spawnSync("perl", ["-e", CALL_AS_I386]).status === 0;
  test.runIf(runs32Bit)("a 32-bit call ends its process", async () => {
    expect(await inside("perl", "-e", CALL_AS_I386)).toMatchObject({ signal: "SIGSYS" });
  });
});

/** Runs the program as the kernel would, since only one architecture's can be loaded here. */
function evaluate(program: Buffer, abi: number, number: number, argument = 0) {
  let value = 0;
  for (let at = 0; ; at += 8) {
    const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
    if (code === 0x06) return { 2147418112: "allow", 2147483648: "kill" }[operand] ?? operand - 0x50000;
    if (code === 0x20) value = { 0: number, 4: abi, 16: argument >>> 0 }[operand];
    else {
      const holds = { 21: value === operand, 37: value > operand, 69: (value & operand) !== 0 }[code];
      at += 8 * program[at + (holds ? 2 : 3)];
    }
  }
}

describe.each([
  { architecture: "x64", column: 0, abi: 0xc000003e, abi32: 0x40000003 },
  { architecture: "arm64", column: 1, abi: 0xc00000b7, abi32: 0x40000028 },
])("the program for $architecture", ({ architecture, column, abi, abi32 }) => {
  const program = seccompFilter(architecture);
  const verdictsOn = (calls: Record<string, number[]>) =>
    Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [name, evaluate(program, abi, call[column], call[2])]),
    );

  test("gives those answers", () => {
    expect(verdictsOn(REFUSED)).toEqual(all(REFUSED, EPERM));
    expect(verdictsOn(MISSING)).toEqual(all(MISSING, ENOSYS));
    expect(verdictsOn(PASSED_ON)).toEqual(all(PASSED_ON, "allow"));
  });

  test("allows exactly the listed numbers", () => {
    const numbers = Array.from({ length: 2048 }, (_, number) => number);
    const allowed = numbers.filter((n) =>
      [0, 1].some((first) => evaluate(program, abi, n, first) === "allow"),
    );
    expect(allowed).toEqual([...allowedCalls(architecture).keys()].sort((a, b) => a - b));
  });

  test("knows no future call and none of x32, and kills on any 32-bit call", () => {
    const property = fc.property(fc.nat(1023), fc.nat(), (number, argument) => {
      expect(evaluate(program, abi, 512 + number, argument)).toBe(ENOSYS);
      expect(evaluate(program, abi, 0x40000000 + number, argument)).toBe(ENOSYS);
      expect(evaluate(program, abi32, number, argument)).toBe("kill");
    });
    fc.assert(property, { seed: 1 });
  });
});

test("another architecture gets no sandbox without a filter, and is told what to use", () => {
  expect(() => seccompFilter("s390x")).toThrow("only for x86-64 and arm64");
  expect(bubblewrap.remedy("Lazy has a system call filter only for x86-64 and arm64.")).toContain("podman");
});

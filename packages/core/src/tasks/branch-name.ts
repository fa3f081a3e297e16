import { firstFree } from "./codes";

/** Git keeps refs as files, so `a` excludes `a/b`; and some disks do not tell `A` from `a`. */
export function branchesCollide(one: string, other: string): boolean {
  const [a, b] = [one.toLowerCase(), other.toLowerCase()];
  return a === b || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}

/** `prefix/code`, or the nearest name that collides with no branch of the origin or of another task. */
export function chooseBranchName(prefix: string, code: string, taken: readonly string[]): string {
  const isTaken = (name: string) => taken.some((branch) => branchesCollide(name, branch));
  const folder = prefix.toLowerCase();
  const prefixIsBranch = taken.some((branch) => `${folder}/`.startsWith(`${branch.toLowerCase()}/`));
  if (prefix === "") return firstFree(code, isTaken);
  return firstFree(prefixIsBranch ? `${prefix.replaceAll("/", "-")}-${code}` : `${prefix}/${code}`, isTaken);
}

/** The rules of `git check-ref-format --branch`. */
export function isBranchName(name: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: git forbids them
  if (/[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|^-|\.$/.test(name) || name === "HEAD") return false;
  return name.split("/").every((part) => part !== "" && !part.startsWith(".") && !part.endsWith(".lock"));
}

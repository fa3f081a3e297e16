import { LazyError } from "@lazy/core/errors";
import { type Box, streamOutput } from "../box";

/**
 * Links are followed first, because with no sandbox one could lead to the person's own files. The dot keeps a
 * newline that ends a name. Prints the size or what is wrong; given a size, it prints that many bytes.
 */
const READ = `temporary=$(cd "\${TMPDIR:-/tmp}" && pwd -P) || exit 2
refuse() { [ -n "$size" ] || echo "$1 $temporary"; exit 0; }
size=$2
file=$(readlink -f -- "$1" && echo .) || refuse missing
file=\${file%??}
case $file in "$(pwd -P)"/* | "$temporary"/*) ;; *) refuse outside ;; esac
[ -e "$file" ] || refuse missing
[ -d "$file" ] && refuse folder
[ -f "$file" ] || refuse special
[ -r "$file" ] || refuse unreadable
[ -s "$file" ] || refuse empty
[ -n "$size" ] && exec head -c "$size" -- "$file"
wc -c < "$file"`;

function describeFault(fault: string, temporary: string): string {
  const faults: Record<string, string> = {
    missing: `does not exist. Give a path from the worktree's top, or a whole one such as ${temporary}/page.png.`,
    outside: `is not inside the worktree or ${temporary}, or is a link that leads out of them. Only files in those two folders can be attached.`,
    folder: "is a folder. Attach its files one by one, or pack them into an archive.",
    special: "is a pipe, a socket or a device. Write the output to a file, and attach that.",
    empty: "is empty. Check that the command that writes it has finished.",
  };
  return Object.hasOwn(faults, fault) ? String(faults[fault]) : "cannot be read. Check its permissions.";
}

/** The size of a regular file in the worktree or the run's temporary folder. Any other path is refused. */
export async function measureAttachable(box: Box, path: string): Promise<number> {
  const answer = (await box.exec(["sh", "-c", READ, "sh", path])).output.trim();
  if (/^\d+$/.test(answer)) return Number(answer);
  const [fault = "", ...temporary] = answer.slice(0, 4096).split(" ");
  throw new LazyError("invalid", `${JSON.stringify(path)} ${describeFault(fault, temporary.join(" "))}`);
}

/** The file's first `bytes` bytes, so a log that still grows is taken as it was. Fewer if it has changed. */
export function readAttachable(box: Box, path: string, bytes: number): ReturnType<typeof streamOutput> {
  return streamOutput(box, ["sh", "-c", READ, "sh", path, String(bytes)]);
}

import { chmodSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function makeScratch(): string {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "lazy-chaos-")));
  // PostgreSQL and the sandboxes run as other users if this is root.
  chmodSync(scratch, 0o711);
  return scratch;
}

export function removeScratch(scratch: string): void {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

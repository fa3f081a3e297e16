import type { Ecosystem } from "./folder";

export const cargo: Ecosystem = {
  manifests: ["Cargo.toml"],
  propose(folder) {
    const from = folder.name("Cargo.toml");
    const isLocked = folder.has("Cargo.lock");
    const workspace = folder.toml("Cargo.toml").workspace ? " --workspace" : "";
    return {
      tools: [{ name: "rust", version: "stable", from }],
      // Without a lock file, fetching would write one. It is no `install`, because Cargo refuses a manifest
      // whose targets have no sources.
      ...(isLocked && { setup: { command: "cargo fetch --locked", from: folder.name("Cargo.lock") } }),
      ...(folder.marked("rust").length
        ? { check: { command: `cargo test${workspace}${isLocked ? " --locked" : ""}`, from } }
        : { notes: [`No Rust tests were found beside ${from}.`] }),
    };
  },
};

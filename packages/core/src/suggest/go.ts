import type { Ecosystem } from "./folder";

export const go: Ecosystem = {
  manifests: ["go.work", "go.mod"],
  propose(folder) {
    const isWorkspace = folder.has("go.work");
    const from = folder.name(isWorkspace ? "go.work" : "go.mod");
    const downloads = folder.has("go.sum") && !folder.has("vendor/modules.txt") && !isWorkspace;
    // `./...` stops at the edge of a module.
    const packages = isWorkspace ? "$(go list -m -f '{{.Path}}/...')" : "./...";
    return {
      tools: [{ name: "go", version: "latest", from }],
      ...(downloads && { setup: { command: "go mod download", from: folder.name("go.sum") } }),
      ...(folder.paths.some((path) => path.endsWith("_test.go") && !path.startsWith("vendor/"))
        ? { check: { command: `go test ${packages}`, from } }
        : { notes: [`No Go tests were found beside ${from}.`] }),
    };
  },
};

import { type Ecosystem, type Folder, proposeStages, resolveFrom, type Stages } from "./folder";

/** Downloading reads the go.mod of each module that is replaced by a folder, and no other file of it. */
function stagesOf(folder: Folder): Stages {
  const command = "go mod download";
  const replacements = [...(folder.text("go.mod") ?? "").matchAll(/=> *(\.\/\S+)/g)];
  const missing = replacements
    .flatMap(([, path]) => resolveFrom("", `${path}/go.mod`) ?? [])
    .find((path) => !folder.has(path));
  return missing
    ? { setup: command, whyNot: `${folder.name(missing)} is not among the repository's own files` }
    : { install: command };
}

export const go: Ecosystem = {
  manifests: ["go.work", "go.mod"],
  propose(folder) {
    const isWorkspace = folder.has("go.work");
    const from = folder.name(isWorkspace ? "go.work" : "go.mod");
    const downloads = folder.has("go.sum") && !folder.has("vendor/modules.txt") && !isWorkspace;
    // `./...` stops at the edge of a module.
    const packages = isWorkspace ? "$(go list -m -f '{{.Path}}/...')" : "./...";
    const stages = proposeStages(downloads ? stagesOf(folder) : {}, folder.name("go.sum"));
    const isTested = folder.paths.some((path) => path.endsWith("_test.go") && !path.startsWith("vendor/"));
    return {
      tools: [{ name: "go", version: "latest", from }],
      ...stages,
      ...(isTested && { check: { command: `go test ${packages}`, from } }),
      notes: [...stages.notes, ...(isTested ? [] : [`No Go tests were found beside ${from}.`])],
    };
  },
};

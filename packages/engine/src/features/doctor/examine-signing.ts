import type { Project } from "@lazy/db/client";
import { createCommit } from "@lazy/git/commits";
import { lazyCommitter, signingKeyOf } from "../../branches/signing-key";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Finding } from "./finding";

/** Git knows this object in every repository. */
const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** For the doctor: signs a commit that goes nowhere, and gives the key to register. Throws if that fails. */
export async function examineSigning(engine: Engine, project: Project): Promise<Omit<Finding, "name">> {
  const repo = repoOf(engine, project.id);
  const lazy = await lazyCommitter(engine, project);
  await createCommit(repo, {
    tree: EMPTY_TREE,
    parents: [],
    message: "",
    author: lazy.committer,
    ...lazy,
    at: new Date(0),
  });
  const { publicKey } = await signingKeyOf(engine, project.id);
  return {
    status: "ok",
    message: `Add this as a signing key to the forge account whose address is ${lazy.committer.email} (identity.email): ${publicKey}`,
  };
}

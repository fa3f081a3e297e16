import { startTestGithub } from "../github/test-forge";
import { startTestGitlab } from "../gitlab/test-forge";
import { startTestGitea } from "./gitea";

/** The contract suite runs on each. Gitea is the real one, and the others are stand-ins. */
export const TEST_FORGES = {
  gitea: startTestGitea,
  github: startTestGithub,
  gitlab: startTestGitlab,
};

// The rules do not read which folders a runner searches, so they go by the folders' names.

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|cypress|testing)\//i;
const SOURCE_FOLDER = /(^|\/)(src|source|lib|libs|apps?|packages)\//;
const SET_ASIDE =
  /(^|\/)[_.]?(disabled?|skip(ped)?|ignored?|excluded?|old|legacy|archived?|attic|backup|bak|broken|failing|flaky|quarantined?|pending|todo|wip|unused|obsolete)([_.-]tests?)?\//i;

/** In these languages a project's settings choose the folders. In the others, the layout does. */
const HAS_CHOSEN_FOLDERS = /\.([cm]?[jt]sx?|py)$/;

/** Whether a test has left the folders of tests for one with no source, or for one whose name sets it aside. */
export function isMovedAway(from: string, to: string): boolean {
  if (from === to || !HAS_CHOSEN_FOLDERS.test(to)) return false;
  const hasLeft = TEST_FOLDER.test(from) && !TEST_FOLDER.test(to) && !SOURCE_FOLDER.test(to);
  return hasLeft || (SET_ASIDE.test(to) && !SET_ASIDE.test(from));
}

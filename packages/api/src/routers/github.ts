import { connectProject, connectProjectInput } from "@lazy/engine/features/forges/connect-project";
import { disconnectProject } from "@lazy/engine/features/forges/disconnect-project";
import { showConnection } from "@lazy/engine/features/forges/show-connection";
import {
  beginApp,
  beginAppInput,
  finishApp,
  returnInput,
  showApp,
} from "@lazy/engine/features/github/github-app";
import {
  linkInstallation,
  linkInstallationInput,
  listInstallations,
  offerInstallations,
  unlinkInstallation,
  unlinkInstallationInput,
} from "@lazy/engine/features/github/installations";
import { projectInput, teamInput } from "@lazy/engine/kernel/access/scope";
import { accessMaker, accountHolder, asAnyone, asPerson, person, router } from "../procedures";

export const github = router({
  app: person.query(asAnyone(showApp)),
  beginApp: accessMaker.input(beginAppInput).mutation(asPerson(beginApp)),
  finishApp: accessMaker.input(returnInput).mutation(asPerson(finishApp)),
  installations: person.input(teamInput).query(asPerson(listInstallations)),
  offerInstallations: accountHolder.input(returnInput).mutation(asPerson(offerInstallations)),
  linkInstallation: person.input(linkInstallationInput).mutation(asPerson(linkInstallation)),
  unlinkInstallation: person.input(unlinkInstallationInput).mutation(asPerson(unlinkInstallation)),
  // These three serve every forge. Programs know them by these names.
  connection: person.input(projectInput).query(asPerson(showConnection)),
  connect: person.input(connectProjectInput).mutation(asPerson(connectProject)),
  disconnect: person.input(projectInput).mutation(asPerson(disconnectProject)),
});

import { suggestSettings } from "@lazy/engine/features/doctor/suggest-settings";
import { applySuggestion } from "@lazy/engine/features/settings/apply-suggestion";
import {
  checkSettings,
  checkSettingsInput,
  saveSettings,
  saveSettingsInput,
} from "@lazy/engine/features/settings/save-settings";
import { listRevisions, showSettings } from "@lazy/engine/features/settings/show-settings";
import { showSigningKey } from "@lazy/engine/features/settings/show-signing-key";
import { projectInput } from "@lazy/engine/kernel/access/scope";
import { asPerson, person, router } from "../procedures";

export const settings = router({
  show: person.input(projectInput).query(asPerson(showSettings)),
  signingKey: person.input(projectInput).query(asPerson(showSigningKey)),
  check: person.input(checkSettingsInput).query(asPerson(checkSettings)),
  save: person.input(saveSettingsInput).mutation(asPerson(saveSettings)),
  suggest: person.input(projectInput).query(asPerson(suggestSettings)),
  applySuggestion: person.input(checkSettingsInput).mutation(asPerson(applySuggestion)),
  history: person.input(projectInput).query(asPerson(listRevisions)),
});

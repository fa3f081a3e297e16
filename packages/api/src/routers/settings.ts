import { projectInput } from "@lazy/engine/access/scope";
import {
  checkSettings,
  checkSettingsInput,
  saveSettings,
  saveSettingsInput,
} from "@lazy/engine/settings/save-settings";
import { listRevisions, showSettings } from "@lazy/engine/settings/show-settings";
import { asPerson, person, router } from "../procedures";

export const settings = router({
  show: person.input(projectInput).query(asPerson(showSettings)),
  check: person.input(checkSettingsInput).query(asPerson(checkSettings)),
  save: person.input(saveSettingsInput).mutation(asPerson(saveSettings)),
  history: person.input(projectInput).query(asPerson(listRevisions)),
});

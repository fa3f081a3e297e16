import { LIMITS } from "@lazy/core/limits";
import { checkLayer } from "@lazy/core/settings/check-layer";
import { SETTINGS_FILE } from "@lazy/core/settings/layers";
import { decodeText } from "@lazy/core/text/decode";
import type { Project } from "@lazy/db/client";
import { readFileAt } from "@lazy/git/commits";

/** `lazy.toml` at the default branch's tip. While it has a fault, the last valid one stays in force. */
export async function readSettingsFile(
  repo: string,
  project: Pick<Project, "settingsToml" | "configurationToml">,
  { branch, tip }: { branch: string; tip: string },
): Promise<Pick<Project, "settingsToml" | "settingsNotices">> {
  const file = await readFileAt(repo, tip, SETTINGS_FILE, LIMITS.settingsFileBytes);
  const toml = file ? decodeText(file.bytes) : "";
  const { faults, warnings } = file?.truncated
    ? {
        faults: [`${SETTINGS_FILE} is over the limit of ${LIMITS.settingsFileBytes / 1024 ** 2} MB.`],
        warnings: [],
      }
    : checkLayer({ file: toml, configuration: project.configurationToml }, "file");
  const isValid = faults.length === 0;
  const notices = [...faults, ...warnings];
  if (!isValid) notices.push(`Correct it on ${branch}. Until then, the last valid settings stay in force.`);
  return { settingsToml: isValid ? toml : project.settingsToml, settingsNotices: notices };
}

import { explainMissing } from "@lazy/core/forge/permissions";
import type { ForgeLink } from "@lazy/db/client";
import { withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import type { Finding } from "./finding";

/** For the doctor: tests the link's permissions again. Throws if the forge refuses the token or does not answer. */
export function examineForge(engine: Engine, link: ForgeLink): Promise<Omit<Finding, "name">> {
  return withForge(engine, link, async (forge) => {
    const { name, cloneUrl } = await forge.repository();
    if (name.toLowerCase() !== link.repository.toLowerCase())
      return {
        status: "warning",
        message: `${link.repository} is now ${name} on ${forge.name}. An admin follows it with \`lazy project origin ${cloneUrl}\`.`,
      };
    const missingPermissions = await forge.missingPermissions();
    // The settings page shows these, and someone may have granted one since.
    const { projectId, sealedToken } = link;
    await engine.db.forgeLink.updateMany({ where: { projectId, sealedToken }, data: { missingPermissions } });
    const connected = `Connected to ${link.repository} on ${forge.name}, writing as ${link.writesAs}.`;
    return {
      status: missingPermissions.some(({ isUntested }) => !isUntested) ? "warning" : "ok",
      message: [connected, ...explainMissing(forge, missingPermissions)].join(" "),
    };
  });
}

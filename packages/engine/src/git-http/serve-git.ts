import { ERROR_CODES, errorBody, isLazyError, LazyError } from "@lazy/core/errors";
import { LEASE_HEADER, PAIRING_HEADER } from "@lazy/core/runner/lease-refs";
import { parseGitRoute, serveRepository } from "@lazy/git/http-backend";
import { requireCaller } from "../access/caller";
import { retryHeader } from "../access/rate-limits";
import { admitCaller, tokenOf } from "../access/resolve-caller";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { pairingAccess } from "./pairing-access";
import { personAccess } from "./person-access";
import { runnerAccess } from "./runner-access";

const PATH = /^\/git\/([\w-]+\/[\w-]+)(?:\.git)?\/(.+)$/;

/** `/git/<team>/<project>.git`. It takes tokens and no cookie, so no other site can borrow a browser's session. */
export async function serveGit(engine: Engine, request: Request): Promise<Response> {
  try {
    const [, name, path = ""] = PATH.exec(new URL(request.url).pathname) ?? [];
    const route = parseGitRoute(request, path);
    if (!name || !route) throw new LazyError("not_found", "Not found. Clone /git/TEAM/PROJECT.git with git.");
    const caller = requireCaller(await admitCaller(engine, tokenOf(request)), "person", "runner");
    const pushes = route.service === "git-receive-pack";
    const pairedOn = request.headers.get(PAIRING_HEADER);
    const { projectId, access } = await (caller.kind === "runner"
      ? runnerAccess(engine, caller, request.headers.get(LEASE_HEADER) ?? "", { name, pushes })
      : pairedOn
        ? pairingAccess(engine, caller, { project: name, task: pairedOn })
        : personAccess(engine, caller, { name, pushes }));
    return await serveRepository(repoOf(engine, projectId), request, route, access);
  } catch (error) {
    if (!isLazyError(error)) engine.log.error({ err: error }, "A git request failed");
    const { code, message } = errorBody(error);
    // Git shows a plain-text body to its user.
    const headers = new Headers({
      "Content-Type": "text/plain; charset=utf-8",
      ...retryHeader(errorBody(error)),
    });
    if (code !== "unauthenticated")
      return new Response(`${message}\n`, { status: ERROR_CODES[code].status, headers });
    headers.set("WWW-Authenticate", 'Basic realm="Lazy"');
    const help = `Give any user name, and as the password an API token from ${engine.env.publicUrl}/account.\n`;
    return new Response(help, { status: 401, headers });
  }
}

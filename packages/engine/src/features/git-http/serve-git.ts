import { ERROR_CODES, errorBody, isLazyError, LazyError, namesTokenFault } from "@lazy/core/errors";
import { LEASE_HEADER, PAIRING_HEADER } from "@lazy/core/runner/lease-refs";
import { parseGitRoute, serveRepository } from "@lazy/git/http-backend";
import { requireCaller } from "../../kernel/access/caller";
import { admitCaller, tokenOf } from "../../kernel/access/resolve-caller";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { retryHeader } from "../../kernel/rate-limits";
import { pairingAccess } from "./pairing-access";
import { personAccess } from "./person-access";
import { runnerAccess } from "./runner-access";
import { lfsJson, serveLfs } from "./serve-lfs";
import { serveSubmodule } from "./serve-submodule";

const PATH = /^\/git\/([\w-]+\/[\w-]+)(?:\.git)?\/(info\/lfs\/)?(.+)$/;

/** One clone makes a request for each of its LFS objects, so each counts as this much of a call. */
const LFS_TRANSFER_CALLS = 0.05;

/** `/git/<team>/<project>.git`. It takes tokens and no cookie, so no other site can borrow a browser's session. */
export async function serveGit(engine: Engine, request: Request): Promise<Response> {
  const [, name, isLfs, path = ""] = PATH.exec(new URL(request.url).pathname) ?? [];
  try {
    if (name && path.startsWith("submodules/")) return await serveSubmodule(engine, request, { name, path });
    const route = isLfs ? null : parseGitRoute(request, path);
    if (!name || !(route || isLfs))
      throw new LazyError("not_found", "Not found. Clone /git/TEAM/PROJECT.git with git.");
    const calls = isLfs && request.method !== "POST" ? LFS_TRANSFER_CALLS : 1;
    const caller = requireCaller(await admitCaller(engine, tokenOf(request), calls), "person", "runner");
    const pairedOn = request.headers.get(PAIRING_HEADER);
    const admit = (pushes: boolean) =>
      caller.kind === "runner"
        ? runnerAccess(engine, caller, request.headers.get(LEASE_HEADER) ?? "", { name, pushes })
        : pairedOn
          ? pairingAccess(engine, caller, { project: name, task: pairedOn })
          : personAccess(engine, caller, { name, pushes, movesRefs: pushes && !isLfs });
    if (!route)
      return await serveLfs(
        engine,
        request,
        { endpoint: `${engine.env.publicUrl}/git/${name}.git/info/lfs`, path },
        admit,
      );
    const { projectId, access } = await admit(route.service === "git-receive-pack");
    return await serveRepository(repoOf(engine, projectId), request, route, access);
  } catch (error) {
    if (!isLazyError(error)) engine.log.error({ err: error }, "A git request failed");
    const body = errorBody(error);
    const { code } = body;
    const headers = new Headers(retryHeader(body));
    const init = { status: ERROR_CODES[code].status, headers };
    const help = `Give any user name, and as the password an API token from ${engine.env.publicUrl}/account.`;
    const message = code === "unauthenticated" && !namesTokenFault(body) ? help : body.message;
    if (code === "unauthenticated") headers.set("WWW-Authenticate", 'Basic realm="Lazy"');
    if (isLfs) return lfsJson({ code, message }, init);
    // Git shows a plain-text body to its user.
    headers.set("Content-Type", "text/plain; charset=utf-8");
    return new Response(`${message}\n`, init);
  }
}

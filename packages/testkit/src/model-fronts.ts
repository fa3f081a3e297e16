/** Stands between a request and the scripted model, to behave as one kind of endpoint does. */
export type Front = (request: Request, model: (request: Request) => Promise<Response>) => Promise<Response>;

const pathOf = (request: Request) => new URL(request.url).pathname;
const refusal = (status: number, message: string) => Response.json({ error: { message } }, { status });
const isBearer = (request: Request, key: string) => request.headers.get("authorization") === `Bearer ${key}`;

/** The request as the scripted model wants it, whatever key it had. */
function withKey(request: Request, key: string): Request {
  const admitted = new Request(request);
  admitted.headers.set("authorization", `Bearer ${key}`);
  admitted.headers.set("x-api-key", key);
  return admitted;
}

export const WORKSPACE_ID = "wrkspc_01JwQvzr7rXLA5AGx3HKfFUJ";

/** Each follows public reports of the service that it names. `key` is the one that the scripted model takes. */
export function modelFronts(key: string) {
  return {
    /** Anthropic, for a key that belongs to no one workspace. */
    async needsWorkspace(request, model) {
      const isNamed = request.headers.get("anthropic-workspace-id") === WORKSPACE_ID;
      if (isNamed || request.headers.get("x-api-key") !== key) return model(request);
      return refusal(400, "anthropic-workspace-id is required when authenticating with this key");
    },
    /** OpenRouter lists its models to anyone. This one also checks a request's form before its key. */
    async publicList(request, model) {
      if (request.method === "GET") return model(withKey(request, key));
      if (!(await request.clone().json()).model) return refusal(400, "model is required");
      return isBearer(request, key) ? model(withKey(request, key)) : refusal(401, "User not found.");
    },
    /** OpenAI, for a restricted key. */
    async closedList(request, model) {
      const isClosed = request.method === "GET" && isBearer(request, key);
      return isClosed ? refusal(403, "Missing scopes: api.model.read") : model(request);
    },
    /** Ollama's cloud. */
    async bearerOnly(request, model) {
      return isBearer(request, key) ? model(withKey(request, key)) : refusal(401, "Unauthorized");
    },
    /** Ollama on one's own machine. */
    open: (request, model) => model(withKey(request, key)),
    /** LiteLLM with no database to look a key up in. */
    async wrongKeyIs400(request, model) {
      return isBearer(request, key) ? model(request) : refusal(400, "No connected db.");
    },
    /** An older vLLM. */
    async chatOnly(request, model) {
      const isOffered = ["/v1/models", "/v1/chat/completions"].includes(pathOf(request));
      return isOffered ? model(request) : Response.json({ detail: "Not Found" }, { status: 404 });
    },
    async noContentType(request, model) {
      const response = await model(request);
      return new Response(await response.arrayBuffer(), { status: response.status });
    },
    async noUsage(request, model) {
      const response = await model(request);
      return new Response((await response.text()).replaceAll('"usage":', '"unknown":'), response);
    },
    /** A website, or a sign-in page in front of the API. */
    async webPage() {
      const page = "\n<!DOCTYPE html><html><body>Sign in</body></html>";
      return new Response(page, { headers: { "content-type": "text/html" } });
    },
  } satisfies Record<string, Front>;
}

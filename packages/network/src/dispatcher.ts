import { Agent, type Dispatcher } from "undici";
import { dial } from "./dial";
import { refusalIn } from "./problems";
import { loginHeaders, proxyFor, targetOf } from "./proxies";

/** Hands a plain HTTP request to the proxy whole, and turns the proxy's refusal into an error. */
const forwarding: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) => {
  const url = new URL(options.origin ?? "");
  const target = targetOf(url);
  const proxy = target.isSecure ? null : proxyFor(target);
  if (!proxy) return dispatch(options, handler);
  const login = loginHeaders(proxy);
  const headers = Array.isArray(options.headers)
    ? [...options.headers, ...Object.entries(login).flat()]
    : { ...options.headers, ...login };
  return dispatch({ ...options, path: url.origin + options.path, headers } as typeof options, {
    onRequestStart: (...args) => handler.onRequestStart?.(...args),
    onResponseStart(controller, status, answered, text) {
      const refusal = refusalIn(proxy, target, status, answered);
      if (refusal) controller.abort(refusal);
      else handler.onResponseStart?.(controller, status, answered, text);
    },
    onResponseData: (...args) => handler.onResponseData?.(...args),
    onResponseEnd: (...args) => handler.onResponseEnd?.(...args),
    onResponseError: (...args) => handler.onResponseError?.(...args),
  });
};

/**
 * For undici's `fetch` and `request`. Its own ProxyAgent would need a second reading of NO_PROXY, and tells of a
 * refusal only in prose.
 */
export function createDispatcher(pinned: string | null, options: Agent.Options = {}): Dispatcher {
  return new Agent({
    ...options,
    connect({ protocol, host, hostname }, connected) {
      const target = targetOf(new URL(`${protocol}//${host ?? hostname}`));
      (async () => dial(target, proxyFor(target), pinned))().then(
        (socket) => connected(null, socket),
        (error: Error) => connected(error, null),
      );
    },
  }).compose(forwarding);
}

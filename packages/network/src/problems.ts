import type { ProxyServer, Target } from "./proxies";

/** A failure of the proxy or of a certificate, which no key or token would cure. It is safe to show. */
export class NetworkProblem extends Error {
  override readonly name = "NetworkProblem";
  /** The message for someone who does not control this process's variables. */
  readonly forTenant: string;
  /** Whether trying again soon is of no use. */
  readonly isLasting: boolean;

  constructor(cause: string, step: string, isLasting = true) {
    super(`${cause}. ${step.charAt(0).toUpperCase()}${step.slice(1)}.`);
    this.forTenant = `${cause}. Ask Lazy's operator to ${step}.`;
    this.isLasting = isLasting;
  }
}

/** Looks through the errors that `fetch` and others wrap it in. By name, since Next.js loads a class many times. */
export function networkProblemIn(error: unknown): NetworkProblem | null {
  if (!(error instanceof Error)) return null;
  return error.name === "NetworkProblem" ? (error as NetworkProblem) : networkProblemIn(error.cause);
}

/** Whether a message quotes one of these problems. */
export const tellsOfNetworkProblem = (text: string): boolean =>
  /The (proxy in \w+_proxy|certificate of) /i.test(text);

export function proxyDown({ variable }: ProxyServer, why: string): NetworkProblem {
  return new NetworkProblem(
    `The proxy in ${variable} does not answer (${why})`,
    `check that it is up, and its address in ${variable}`,
    false,
  );
}

/** Silence does not show which of the two is at fault. */
export function proxySilent({ variable }: ProxyServer, { host }: Target): NetworkProblem {
  return new NetworkProblem(
    `The proxy in ${variable}, or ${host} behind it, did not answer in time`,
    `check that both are up, or add ${host} to NO_PROXY if it needs no proxy`,
    false,
  );
}

/** Nothing that the proxy wrote is quoted: its page may show the login. */
export function proxyRefusal({ variable, login }: ProxyServer, to: Target, status: number): NetworkProblem {
  const proxy = `The proxy in ${variable}`;
  if (status === 407)
    return login
      ? new NetworkProblem(
          `${proxy} refused its login (status 407)`,
          `correct the user and password in ${variable}`,
        )
      : new NetworkProblem(
          `${proxy} asks for a login (status 407)`,
          `put one in ${variable}, as in http://user:password@host:port`,
        );
  const bypass = `or add ${to.host} to NO_PROXY if it needs no proxy`;
  return status >= 500
    ? new NetworkProblem(
        `${proxy} could not reach ${to.host}, port ${to.port} (status ${status})`,
        `check that the host is spelt right and is up, ${bypass}`,
        false,
      )
    : new NetworkProblem(
        `${proxy} refuses connections to ${to.host}, port ${to.port} (status ${status})`,
        `have the proxy allow them, ${bypass}`,
      );
}

/** A proxy's own answer to a plain HTTP request. Only a 407, or a header that says so, tells it from the host's. */
export function refusalIn(
  proxy: ProxyServer,
  to: Target,
  status: number,
  headers: Record<string, unknown>,
): NetworkProblem | null {
  const isProxys = "x-squid-error" in headers || /\berror=/.test(String(headers["proxy-status"]));
  return status === 407 || (status >= 400 && isProxys) ? proxyRefusal(proxy, to, status) : null;
}

export const TRUST_STEP = "name the file of your network's certificate authority in NODE_EXTRA_CA_CERTS";

/** Null if the error is not about the certificate that `holder` showed. */
export function certificateProblem(holder: string, error: unknown): NetworkProblem | null {
  const { code = "" } = error as NodeJS.ErrnoException;
  const subject = `The certificate of ${holder}`;
  if (code === "CERT_HAS_EXPIRED" || code === "CERT_NOT_YET_VALID")
    return new NetworkProblem(
      `${subject} ${code === "CERT_HAS_EXPIRED" ? "has expired" : "is not valid yet"}`,
      "have it renewed, or correct the machine's clock",
    );
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return new NetworkProblem(`${subject} is for another name`, "check the address, or have it replaced");
  return /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)|^CERT_(UNTRUSTED|SIGNATURE)|^INVALID_CA/.test(code)
    ? new NetworkProblem(`${subject} is not trusted (${code})`, TRUST_STEP)
    : null;
}

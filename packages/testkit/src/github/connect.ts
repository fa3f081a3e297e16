import type { Api } from "../api-client";
import type { Github } from "./stand-in";

// What a person's browser does between Lazy and GitHub.

async function sentBack(address: string, init?: RequestInit): Promise<{ code: string; state: string }> {
  const { searchParams } = new URL(
    (await fetch(address, { ...init, redirect: "manual" })).headers.get("location"),
  );
  return { code: searchParams.get("code"), state: searchParams.get("state") };
}

export async function createApp(api: Api, github: Github): Promise<void> {
  const { action, manifest } = await api.github.beginApp.mutate({ github_url: github.url });
  await api.github.finishApp.mutate(
    await sentBack(action, { method: "POST", body: new URLSearchParams({ manifest }) }),
  );
}

/** Installs the App on all that `login` may push to. Gives what Lazy then offers them. */
export async function installApp(api: Api, github: Github, team: string, login: string) {
  github.app.browsingAs = login;
  const { urls } = await api.github.installations.query({ team });
  return (await api.github.offerInstallations.mutate(await sentBack(urls.install))).offers;
}

export async function linkInstallations(
  api: Api,
  github: Github,
  team: string,
  login: string,
): Promise<void> {
  for (const { ticket } of await installApp(api, github, team, login))
    await api.github.linkInstallation.mutate({ team, ticket });
}

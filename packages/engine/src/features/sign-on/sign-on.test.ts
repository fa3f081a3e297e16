// @module-tag long

import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { startCompanyNetwork } from "@lazy/testkit/company-network";
import { startOidcProvider } from "@lazy/testkit/oidc-provider";
import { createProject } from "@lazy/testkit/projects";
import { startMailServer } from "@lazy/testkit/receivers";
import { startSignOnBench, teamsOf } from "@lazy/testkit/sign-on-bench";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findLinkedMember, linkIdentity } from "../../connections/identities";
import { resolveCaller } from "../../kernel/access/resolve-caller";
import { sha256 } from "../../kernel/secrets";
import { checkPassword } from "../accounts/sessions";
import { enterWithSignOn } from "./enter";
import { discover, refresh } from "./provider";
import { recheck } from "./recheck";
import { startSignOn } from "./start-sign-on";
import { resumeWithoutGroups } from "./suspension";

const mail = await startMailServer();
const bench = await startSignOnBench({
  LAZY_OIDC_TEAMS: "developers=shop:member, leads=shop:admin, all=default:member, founders=lab:owner",
  LAZY_SMTP_URL: mail.url,
});
const { server, provider, signOn, addLogin, setClaims, configure, pass } = bench;
const { engine } = server;
const { teams } = server.api;
const anyone = apiClient(server.url, null);
afterAll(() => Promise.all([bench.close(), mail.close()]));
afterEach(() => {
  configure();
  Object.assign(provider, { givesRefreshTokens: true, failing: "", extra: {} });
});

const [HOUR, DAY] = [60, 24 * 60];
const tokenIn = (text) => /token=(\S+)/.exec(text)[1];
const newcomer = (...groups) => signOn(addLogin({ groups }));
const invitation = async (team, role) => tokenIn((await teams.invite.mutate({ team, role })).url);
const idOf = async ({ api }) => (await api.account.me.query()).id;
const auditOf = async (team, { email }) =>
  (await teams.audit.query({ team })).entries
    .filter(({ detail }) => detail.includes(email))
    .map(({ author, action, detail }) => `${author}: ${action}: ${detail.replace(`${email}, `, "")}`)
    .reverse();

describe("who gets an account", () => {
  test("someone in a mapped group, who is known from then on by their login and not their address", async () => {
    const person = await newcomer("developers", "unmapped");
    expect(await teamsOf(person)).toEqual({ shop: "member" });
    setClaims(person.login, { email: server.email });
    expect(await signOn(person.login)).toMatchObject({ userId: person.userId, email: person.email });
  });

  test.for([
    [{ groups: ["unmapped"] }, "None of your groups gives you a team"],
    [{}, 'no "groups" claim'],
    [{ hasgroups: true }, "too many groups"],
    [{ groups: ["developers"], email_verified: false }, "is not verified"],
    [{ groups: ["developers"], email: undefined }, "no email address"],
  ])("nobody with %j, who is told why", async ([claims, why]) => {
    const before = await engine.db.user.count();
    await expect(signOn(addLogin(claims))).rejects.toThrow(why);
    expect(await engine.db.user.count()).toBe(before);
  });

  test("someone whose provider sends neither email nor email_verified", async () => {
    const entra = { email: undefined, email_verified: undefined, preferred_username: "Upn@Example.test" };
    expect((await signOn(addLogin({ ...entra, groups: ["developers"] }))).email).toBe("upn@example.test");
  });

  test("someone with an invitation, once, and anyone if sign-up is open", async () => {
    const intent = { kind: "join", token: await invitation("shop", "viewer") };
    expect(await teamsOf(await signOn(addLogin({}), intent))).toEqual({ shop: "viewer" });
    const second = addLogin({});
    await expect(signOn(second, intent)).rejects.toThrow("has been used");
    configure({ LAZY_SIGN_UP: "open" });
    expect(await teamsOf(await signOn(second))).toEqual({});
  });
});

describe("an account that exists", () => {
  test("is never entered by its address, even a verified one, but is linked from its own session", async () => {
    const member = await server.addMember("default", "viewer");
    const login = addLogin({ email: member.email, groups: ["developers"] });
    await expect(signOn(login)).rejects.toThrow("Sign in with its password");
    await expect(signOn(login, { kind: "sign_in" }, await idOf(member))).rejects.toThrow("not linked");
    await expect(signOn(login, { kind: "link" })).rejects.toThrow("signed out");
    expect(await teamsOf(member)).toEqual({ default: "viewer" });

    await signOn(login, { kind: "link" }, await idOf(member));
    expect(await teamsOf(await signOn(login))).toEqual({ default: "viewer", shop: "member" });
    await expect(signOn(login, { kind: "link" }, await idOf(server))).rejects.toThrow("another account");
    await member.api.account.unlinkSignOn.mutate();
    expect(await teamsOf(member)).toEqual({ default: "viewer" });
  });

  test("cannot be unlinked from its only way in, nor keep its groups' teams under another login", async () => {
    const person = await newcomer("developers");
    expect((await refusalOf(person.api.account.unlinkSignOn.mutate())).message).toContain("lock you out");
    await signOn(addLogin({}), { kind: "link" }, person.userId);
    expect(await teamsOf(person)).toEqual({});
  });

  test("loses its link, and what the groups gave, by a reset", async () => {
    const person = await newcomer("developers");
    const { url } = await server.api.account.createResetLink.mutate({ email: person.email });
    await anyone.account.resetPassword.mutate({ token: tokenIn(url), password: "a long password" });
    await pass(0, person);
    expect(await auditOf("shop", person)).toContain("Single sign-on: member.removed: who was member");
    await expect(signOn(person.login)).rejects.toThrow("not linked");
  });

  test("is not entered through a forge login of the same issuer and subject, nor unlinked with one", async () => {
    const person = await newcomer("developers");
    const subject = addLogin({ groups: [] });
    await linkIdentity(engine, person.userId, { issuer: provider.issuer, subject, login: subject });
    await expect(signOn(subject)).rejects.toThrow("has no account here");
    await person.api.account.unlinkLogin.mutate({ api_url: provider.issuer });
    expect(await person.api.account.logins.query()).toEqual([]);
    expect((await signOn(person.login)).userId).toBe(person.userId);
  });
});

describe("a mapped membership", () => {
  test("follows the groups with no sign-in, in the audit log, and ends as any removal does", async () => {
    const { project } = await createProject(server);
    const person = await newcomer("all", "developers");
    await person.api.schedules.save.mutate({ project, name: "nightly", cron: "0 3 * * *", goal: "Tidy" });
    setClaims(person.login, { groups: ["all", "leads"] });
    await pass(15, person);
    const token = tokenIn((await person.api.teams.invite.mutate({ team: "shop", role: "admin" })).url);

    setClaims(person.login, { groups: [] });
    await pass(15, person);
    expect(await teamsOf(person)).toEqual({});
    expect(await auditOf("shop", person)).toEqual([
      "Single sign-on: member.added: as member",
      "Single sign-on: member.role_changed: from member to admin",
      "Single sign-on: member.removed: who was admin",
    ]);
    expect((await refusalOf(anyone.account.invitation.query({ token }))).code).toBe("not_found");
    expect(JSON.stringify(await server.api.schedules.list.query({ project }))).toContain("It is paused");
  });

  test("takes no change that the map would undo, and keeps a higher role given by hand until it is reset", async () => {
    const person = await newcomer("developers");
    const who = { team: "shop", email: person.email };
    for (const change of [
      () => teams.setRole.mutate({ ...who, role: "viewer" }),
      () => teams.removeMember.mutate(who),
      () => person.api.teams.removeMember.mutate(who),
    ])
      expect((await refusalOf(change())).message).toContain("Change the group at the provider");
    await teams.setRole.mutate({ ...who, role: "admin" });
    await pass(15, person);
    expect((await teams.get.query(who)).members.find(({ email }) => email === who.email)).toMatchObject({
      role: "admin",
      sign_on: { role: "member", by_hand: "admin" },
    });
    await teams.setRole.mutate({ ...who, role: "member" });
    setClaims(person.login, { groups: [] });
    await pass(15, person);
    expect(await teamsOf(person)).toEqual({});
  });

  test("leaves the role of an invitation behind, whether that came before or after it", async () => {
    const join = async (role) => ({ kind: "join", token: await invitation("shop", role) });
    const before = await signOn(addLogin({ groups: [] }), await join("viewer"));
    const after = await signOn(addLogin({ groups: ["developers"] }), await join("admin"));
    setClaims(before.login, { groups: ["leads"] });
    await pass(15, before);
    expect(await teamsOf(before)).toEqual({ shop: "admin" });
    for (const { login } of [before, after]) setClaims(login, { groups: [] });
    await pass(15, before, after);
    expect([await teamsOf(before), await teamsOf(after)]).toEqual([{ shop: "viewer" }, { shop: "admin" }]);
  });

  test("ends for a team's last owner too, and the operator takes the team over", async () => {
    const founder = await newcomer("founders");
    await teams.removeMember.mutate({ team: "lab", email: server.email });
    setClaims(founder.login, { groups: [] });
    await pass(15, founder);
    expect((await teams.get.query({ team: "lab" })).members).toMatchObject([
      { email: server.email, role: "owner" },
    ]);
  });

  test("is in a team that nobody can take by making it first, or by deleting it", async () => {
    const stranger = await newcomer("founders");
    const deletion = stranger.api.teams.delete.mutate({ team: "lab", confirm: "lab" });
    expect((await refusalOf(deletion)).message).toContain("LAZY_OIDC_TEAMS");
    configure({ LAZY_OIDC_TEAMS: "finance=books:member" });
    expect((await refusalOf(stranger.api.teams.create.mutate({ team: "books" }))).code).toBe("taken");
    expect(await teamsOf(await newcomer("finance"))).toEqual({ books: "member" });
    expect(await teamsOf(server)).toMatchObject({ books: "owner" });
  });

  test("stays, and can be removed by hand, once there is no map", async () => {
    const person = await newcomer("developers");
    configure({ LAZY_OIDC_TEAMS: "" });
    await pass(8 * DAY, person);
    expect(await teamsOf(person)).toEqual({ shop: "member" });
    await teams.removeMember.mutate({ team: "shop", email: person.email });
    expect(await teamsOf(person)).toEqual({});
  });
});

describe("asking the provider again", () => {
  const stateOf = async (person) => [
    await person.isSignedIn(),
    await teamsOf(person).catch(({ message }) => /suspended/.exec(message)?.[0] ?? message),
  ];
  const KEPT = [true, { shop: "member" }];
  const SIGNED_OUT = [false, { shop: "member" }];
  const SUSPENDED = [false, "suspended"];

  /** The provider refuses the person until the returned function is called. */
  function disable({ login }) {
    const claims = provider.people.get(login);
    provider.people.delete(login);
    return () => provider.people.set(login, claims);
  }

  test("suspends someone whom it refuses, who finds all as it was on signing in, for 7 days", async () => {
    const { project } = await createProject(server);
    const person = await newcomer("all");
    await person.api.schedules.save.mutate({ project, name: "nightly", cron: "0 3 * * *", goal: "Tidy" });
    const schedules = async () => JSON.stringify(await server.api.schedules.list.query({ project }));
    const enable = disable(person);
    for (const minutes of [15, 6 * DAY]) await pass(minutes, person);
    expect(await stateOf(person)).toEqual(SUSPENDED);
    enable();
    await signOn(person.login);
    expect(await teamsOf(person)).toEqual({ default: "member" });
    expect(await schedules()).not.toContain("It is paused");

    disable(person);
    for (const minutes of [15, 7 * DAY]) await pass(minutes, person);
    expect(await auditOf("default", person)).toContain("Single sign-on: member.removed: who was member");
    expect(await schedules()).toContain("It is paused");
  });

  test("with passwords off, shuts every door to someone whom it refuses, in a team given by hand too", async () => {
    configure({ LAZY_PASSWORDS: "off" });
    const person = await signOn(addLogin({}), { kind: "join", token: await invitation("shop", "admin") });
    const { userId } = person;
    const token = tokenIn((await person.api.teams.invite.mutate({ team: "shop", role: "admin" })).url);
    const { id: apiTokenId } = await engine.db.apiToken.findFirst({ where: { userId } });
    const secret = "connector_of_a_leaver";
    await engine.db.connector.create({
      data: {
        userId,
        apiTokenId,
        name: "laptop",
        sandboxed: true,
        lastSeenAt: engine.now(),
        tokenHash: sha256(secret),
      },
    });
    const { id: teamId } = await engine.db.team.findUnique({ where: { slug: "shop" } });
    const link = { teamId, apiUrl: "https://forge.example.test" };
    await linkIdentity(engine, userId, { issuer: link.apiUrl, subject: "7", login: "leaver" });
    const doors = async () =>
      [
        await teamsOf(person).catch(() => null),
        await anyone.account.invitation.query({ token }).catch(() => null),
        await resolveCaller(engine, { kind: "token", secret }),
        await findLinkedMember({ engine, link }, { id: "7" }),
      ].map(Boolean);

    const enable = disable(person);
    await pass(15, person);
    await resumeWithoutGroups(engine, userId);
    expect(await doors()).toEqual([false, false, false, false]);
    enable();
    await signOn(person.login);
    expect(await doors()).toEqual([true, true, true, true]);
  });

  test("lets someone suspended back in by password, without what their groups gave", async () => {
    const member = await server.addMember("default", "viewer");
    const person = await signOn(addLogin({ groups: ["developers"] }), { kind: "link" }, await idOf(member));
    disable(person);
    await pass(15, person);
    await resumeWithoutGroups(engine, person.userId);
    await pass(8 * DAY, person);
    expect(await teamsOf(person)).toEqual({ default: "viewer" });
  });

  test("never suspends the operator", async () => {
    configure({ LAZY_PASSWORDS: "off" });
    const operator = await signOn(addLogin({}), { kind: "link" }, await idOf(server));
    disable(operator);
    for (const minutes of [15, 8 * DAY]) await pass(minutes, operator);
    expect(await teamsOf(server)).toMatchObject({ default: "owner" });
  });

  test.for([
    ["was said at the sign-in to run out", { refresh_expires_in: 600 }, [], 15],
    ["was said at a refresh to run out", { refresh_expires_in: 900 }, [15], 15],
    ["missed a refresh, as in an outage or a restored backup", {}, [], 30],
  ])("only signs out someone whose refused token %s", async ([, extra, refreshes, minutes]) => {
    provider.extra = refreshes.length ? {} : extra;
    const person = await newcomer("developers");
    provider.extra = extra;
    for (const after of refreshes) await pass(after, person);
    disable(person);
    for (const after of [minutes, 6 * DAY]) await pass(after, person);
    expect(await stateOf(person)).toEqual(SIGNED_OUT);
    await pass(DAY, person);
    expect(await stateOf(person)).toEqual(SUSPENDED);
  });

  test("asks for a sign-in before the teams end, where only a sign-in lists the groups", async () => {
    const person = await newcomer("developers");
    setClaims(person.login, { groups: undefined });
    for (const minutes of [15, 3 * DAY]) await pass(minutes, person);
    expect(await stateOf(person)).toEqual(SIGNED_OUT);
  });

  test("goes through the company's proxy and trusts its authority, as a sign-in does", async () => {
    const company = await startCompanyNetwork();
    const far = await startOidcProvider(undefined, (address) => `https://${company.host("login", address)}`);
    onTestFinished(() => Promise.all([vi.unstubAllEnvs(), company.close(), far.close()]).then(() => {}));
    for (const [name, value] of Object.entries({ ...company.env, NO_PROXY: "" })) vi.stubEnv(name, value);
    vi.spyOn(engine, "resolveHost").mockRejectedValue(new Error("This DNS knows no outside names."));
    onTestFinished(() => void vi.restoreAllMocks());
    configure(far.env);
    company.refusal = 403;
    await expect(discover(engine)).rejects.toThrow(/provider at login\.acme\.example.*proxy/);
    company.reset();

    const email = "far@example.test";
    far.people.set("far", { email, groups: ["developers"] });
    const tokens = await far.tokensFor("far", "openid email groups");
    const person = await enterWithSignOn(engine, await discover(engine), {
      ...tokens,
      intent: { kind: "sign_in" },
    });
    far.people.set("far", { email, groups: ["leads"] });
    await pass(15, person);
    expect((await auditOf("shop", { email })).at(-1)).toContain("from member to admin");
    expect(company.log).toContain("CONNECT login.acme.example:443");
  });

  test("keeps the refresh token sealed, and spends it once though two workers try", async () => {
    const person = await newcomer("developers");
    const { sealedRefreshToken } = await engine.db.signOnIdentity.findUnique({
      where: { userId: person.userId },
    });
    expect(sealedRefreshToken).not.toContain(engine.secrets.open(sealedRefreshToken, person.userId));
    await pass(15);
    await Promise.all([1, 2, 3].map(() => recheck(engine, person.userId)));
    await pass(8 * DAY, person);
    expect(await stateOf(person)).toEqual(KEPT);
  });

  test("takes nothing away while it is down, in whole or in part, or the secret is wrong", async () => {
    const person = await newcomer("developers");
    const comeBack = await provider.goDown();
    await pass(8 * DAY, person);
    await comeBack();
    for (provider.failing of ["/token", "/me"]) await pass(DAY, person);
    provider.failing = "";
    configure({ LAZY_OIDC_CLIENT_SECRET: "wrong" });
    await pass(DAY, person);
    expect(await stateOf(person)).toEqual(KEPT);

    configure();
    setClaims(person.login, { groups: ["leads"] });
    await pass(15, person);
    expect(await stateOf(person)).toEqual([true, { shop: "admin" }]);
  });

  test("keeps to the bounds if only its refreshes refuse the secret, while people sign in", async () => {
    const person = await newcomer("developers");
    configure({ LAZY_OIDC_CLIENT_SECRET: "wrong" });
    await pass(8 * DAY);
    await newcomer("developers");
    await pass(15, person);
    expect(await stateOf(person)).toEqual(SUSPENDED);
  });

  test("sends the secret in a header to a provider that takes no other way, with its hyphens as they are", async () => {
    const found = await discover(engine);
    const { refreshToken } = await provider.tokensFor(addLogin({}), "openid");
    const sent = vi.fn(found.fetch);
    const server = { ...found.server, token_endpoint_auth_methods_supported: undefined };
    const tokens = await refresh(
      { ...found, server, fetch: sent },
      [...provider.people.keys()].at(-1),
      refreshToken,
    );
    expect(tokens.accessToken).toBeTruthy();
    expect(atob(sent.mock.calls[0][1].headers.authorization.slice(6))).toMatch(/^lazy-test:/);
  });

  test("with no refresh token, ends sessions after 12 hours and access after 7 days, but not while it is down", async () => {
    provider.givesRefreshTokens = false;
    const person = await newcomer("developers");
    await pass(11 * HOUR, person);
    expect(await stateOf(person)).toEqual(KEPT);
    await pass(HOUR, person);
    expect(await stateOf(person)).toEqual([false, { shop: "member" }]);
    await pass(6 * DAY, person);
    const comeBack = await provider.goDown();
    await pass(DAY, person);
    await comeBack();
    await pass(11 * HOUR, person);
    expect(await teamsOf(person)).toEqual({ shop: "member" });
    await pass(HOUR, person);
    expect(await stateOf(person)).toEqual(SUSPENDED);
    expect(await stateOf(await signOn(person.login))).toEqual(KEPT);
  });

  test("takes a missing claim for no groups only once the claim has come for someone else", async () => {
    const [one, other] = [await newcomer("developers"), await newcomer("developers")];
    configure({ LAZY_OIDC_GROUPS_CLAIM: "misspelt" });
    for (const minutes of [15, 15, DAY]) await pass(minutes, one, other);
    expect([await stateOf(one), await stateOf(other)]).toEqual([KEPT, KEPT]);
    expect((await one.api.account.me.query()).sign_on.problem).toContain('no "misspelt" claim');

    configure();
    setClaims(one.login, { groups: undefined });
    await pass(15, other, one);
    expect([await stateOf(one), await stateOf(other)]).toEqual([[true, {}], KEPT]);
  });

  test("keeps the teams of someone with too many groups to list, for 7 days", async () => {
    const [one, other] = [await newcomer("developers"), await newcomer("developers")];
    setClaims(one.login, { groups: undefined, hasgroups: true });
    for (const minutes of [15, 15, 6 * DAY]) await pass(minutes, other, one);
    expect(await stateOf(one)).toEqual(SIGNED_OUT);
    await pass(DAY, one);
    expect(await stateOf(one)).toEqual([false, {}]);
  });
});

describe("with passwords off", () => {
  const OFF = { LAZY_PASSWORDS: "off" };

  test("the server refuses every use of one, but the operator's", async () => {
    const member = await server.addMember("default", "member");
    const reset = tokenIn((await server.api.account.createResetLink.mutate({ email: member.email })).url);
    const account = { email: "new@example.test", name: "New", password: "a long password" };
    const token = await invitation("default", "member");
    configure({ ...OFF, LAZY_SIGN_UP: "open" });
    expect(await checkPassword(engine, member)).toBeNull();
    for (const call of [
      () => anyone.account.signUp.mutate(account),
      () => anyone.account.register.mutate({ ...account, token }),
      () => anyone.account.mailResetLink.mutate({ email: member.email }),
      () => anyone.account.resetPassword.mutate({ ...account, token: reset }),
      () => member.api.account.changePassword.mutate({ ...account, current: member.password }),
    ])
      expect((await refusalOf(call())).message).toContain("Passwords are turned off");
    expect(await checkPassword(engine, server)).not.toBeNull();
  });

  test("a mailed link moves an account over, and takes it from whoever registered the address", async () => {
    const stranger = await server.addMember("default", "viewer");
    configure(OFF);
    const login = addLogin({ email: stranger.email, groups: ["developers"] });
    await expect(signOn(login)).rejects.toThrow("just mailed to you");
    const intent = { kind: "move", token: tokenIn(mail.mailsTo(stranger.email)[0].body) };
    expect(await teamsOf(await signOn(login, intent))).toEqual({ default: "viewer", shop: "member" });
    expect((await refusalOf(stranger.api.account.me.query())).code).toBe("unauthenticated");
    await expect(signOn(addLogin({}), intent)).rejects.toThrow("has been used");
    configure();
    expect(await checkPassword(engine, stranger)).toBeNull();
  });

  test("no link takes the operator's password", async () => {
    configure(OFF);
    const token = tokenIn((await server.api.account.createResetLink.mutate({ email: server.email })).url);
    await expect(signOn(addLogin({}), { kind: "move", token })).rejects.toThrow("keeps a password");
  });
});

describe("a wrong set-up names its cause", () => {
  test.for([
    [{ LAZY_OIDC_TEAMS: "developers=shop" }, 'LAZY_OIDC_TEAMS: write "developers=shop" as GROUP=TEAM:ROLE'],
    [{ LAZY_OIDC_CLIENT_SECRET: "" }, "without LAZY_OIDC_CLIENT_SECRET"],
    [{ LAZY_OIDC_ISSUER: "http://login.example.test" }, "an https URL"],
    [{ LAZY_OIDC_ISSUER: "https://login.example.test/.well-known/openid-configuration" }, "leave out"],
    [{ LAZY_PASSWORDS: "off", LAZY_OIDC_ISSUER: "" }, "LAZY_PASSWORDS=off cannot be used without"],
  ])("at start-up, for %j", ([env, cause]) => {
    expect(() => configure(env)).toThrow(cause);
  });

  test("at sign-in, for a provider that is down, is not there, or has another name", async () => {
    const comeBack = await provider.goDown();
    await expect(discover(engine)).rejects.toThrow(/cannot reach the sign-on provider at 127\.0\.0\.1/);
    await comeBack();
    configure({ LAZY_OIDC_ISSUER: `${provider.issuer}/realm` });
    await expect(discover(engine)).rejects.toThrow("no OpenID configuration");
    configure({ LAZY_OIDC_ISSUER: provider.issuer.replace("127.0.0.1", "localhost") });
    await expect(discover(engine)).rejects.toThrow(`calls itself ${provider.issuer}, but LAZY_OIDC_ISSUER`);
  });
});

describe("the operator's changes and mistakes", () => {
  test("after a change of issuer, the account page offers a link again", async () => {
    const person = await newcomer("developers");
    const shown = async () => (await person.api.account.me.query()).sign_on.login;
    expect(await shown()).toBe(person.email);
    configure({ LAZY_OIDC_ISSUER: `${server.url}/moved` });
    expect(await shown()).toBeNull();
  });

  test("a team that the map has dropped is named in the log at the start", async () => {
    await newcomer("developers");
    const warn = vi.spyOn(engine.log, "warn");
    onTestFinished(() => warn.mockRestore());
    const dropped = () =>
      warn.mock.calls.filter(([, text]) => text.includes("typo")).map(([{ team }]) => team);
    await startSignOn(engine);
    expect(dropped()).not.toContain("shop");
    configure({ LAZY_OIDC_TEAMS: "developers=shpo:member" });
    await startSignOn(engine);
    expect(dropped()).toContain("shop");
  });

  test("readings that keep failing show on the operator's page", async () => {
    await engine.db.signOnIdentity.deleteMany();
    const person = await newcomer("developers");
    const problem = async () => (await server.api.install.show.query()).sign_on_problem;
    await pass(HOUR, person);
    expect(await problem()).toBeNull();
    configure({ LAZY_OIDC_CLIENT_SECRET: "wrong" });
    await pass(HOUR, person);
    expect(await problem()).toContain("has not confirmed 1 person");
  });
});

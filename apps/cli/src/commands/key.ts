import { AUTH_SCHEMES, type AuthScheme } from "@lazy/core/models/connection";
import { describeKey, describeKeyTest } from "@lazy/core/models/describe-key";
import { parseHeaders } from "@lazy/core/models/headers";
import { MODEL_PROTOCOLS, type ModelProtocol } from "@lazy/core/models/protocols";
import { PROVIDER_NAMES, PROVIDERS, type Provider } from "@lazy/core/settings/agents";
import type { Price } from "@lazy/core/turns/prices";
import { Argument, type Command, Option } from "commander";
import { invalid } from "../failure";
import { readPastedSecret, readSecret } from "../input/read-text";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession, type Session } from "../session";

type HolderOptions = { team?: string; project?: string; own?: boolean };

type SetOptions = {
  key: boolean;
  endpoint?: string;
  headersFile?: string;
  protocol?: ModelProtocol;
  auth?: AuthScheme;
  price?: string;
};

type KeyInput = Parameters<Session["api"]["account"]["setModelKey"]["mutate"]>[0];

/** The holder is always named: a project that was only implied could be sent someone's own key. */
function holderOf({ api }: Session, command: Command) {
  const { team, project, own } = command.optsWithGlobals<HolderOptions>();
  if ([team, project, own].filter(Boolean).length !== 1)
    throw invalid("Say whose key it is, with one of --team TEAM, --project TEAM/NAME and --own.");
  if (team)
    return {
      list: async () => (await api.teams.get.query({ team })).model_keys,
      set: (key: KeyInput) => api.teams.setModelKey.mutate({ team, ...key }),
      remove: (provider: Provider) => api.teams.removeModelKey.mutate({ team, provider }),
    };
  if (project)
    return {
      list: () => api.projects.modelKeys.query({ project }),
      set: (key: KeyInput) => api.projects.setModelKey.mutate({ project, ...key }),
      remove: (provider: Provider) => api.projects.removeModelKey.mutate({ project, provider }),
    };
  return {
    list: () => api.account.modelKeys.query(),
    set: (key: KeyInput) => api.account.setModelKey.mutate(key),
    remove: (provider: Provider) => api.account.removeModelKey.mutate({ provider }),
  };
}

function readPrice(text: string): Price | null {
  if (text.trim() === "list") return null;
  const rates = text.trim() === "0" ? ["0", "0", "0", "0"] : text.split(",");
  if (rates.length !== 4 || !rates.every((rate) => /^\s*\d*\.?\d+\s*$/.test(rate)))
    throw invalid(
      "--price takes 0, list, or input, output, cache read and cache write, such as 3,15,0.3,3.75.",
    );
  const [input = 0, output = 0, cache_read = 0, cache_write = 0] = rates.map(Number);
  return { input, output, cache_read, cache_write };
}

const PRICE_KEPT = "The endpoint keeps its price. For list prices, set the key again with --price list.";

async function setKey(provider: Provider, options: SetOptions, command: Command): Promise<void> {
  const session = openSession(command);
  const holder = holderOf(session, command);
  const { endpoint, protocol, auth, headersFile } = options;
  if (headersFile === "-" && options.key)
    throw invalid("The key comes on standard input, so give --headers-file the path of a file.");
  const price = options.price === undefined ? undefined : readPrice(options.price);
  const headers = headersFile ? parseHeaders(await readSecret(headersFile), headersFile) : undefined;
  const key = options.key ? await readPastedSecret("key") : undefined;
  const saved = await holder.set({ provider, key, endpoint, protocol, auth, headers, price });
  const kept = price === undefined && saved.price ? [PRICE_KEPT] : [];
  session.answer(saved, [describeKeyTest(saved), describeKey(saved).join(", "), ...kept]);
}

const providerArgument = () =>
  new Argument("<provider>", "the provider, or the one whose API the endpoint speaks").choices(PROVIDERS);

export function key(parent: Command): void {
  const keys = parent
    .command("key")
    .description("set, list and remove model keys")
    .addHelpText("after", examples("lazy key set anthropic --team acme < key.txt"));
  const subcommand = (name: string) =>
    keys
      .command(name)
      .option("--team <team>", "the team's key; --project is for a project's")
      .option("--own", "your own key");

  subcommand("set")
    .description("test a key from standard input, and save it")
    .addArgument(providerArgument())
    .option("--endpoint <url>", "a gateway or a model server, in place of the provider")
    .option("--no-key", "the endpoint needs none")
    .option("--headers-file <file>", 'further headers, with "Name: value" on each line')
    .addOption(new Option("--protocol <protocol>", "if not the first that works").choices(MODEL_PROTOCOLS))
    .addOption(
      new Option("--auth <scheme>", "how the key is sent, if not the first way that works").choices(
        AUTH_SCHEMES,
      ),
    )
    .option(
      "--price <rates>",
      "the endpoint's dollars per million tokens: 0, list, or IN,OUT,CACHE_READ,CACHE_WRITE",
    )
    .addHelpText(
      "after",
      examples(
        "lazy key set anthropic --team acme < key.txt",
        "lazy key set openai --project acme/shop --endpoint http://gpu.internal:11434 --no-key --price 0",
      ),
    )
    .action(setKey);

  subcommand("list")
    .description("list the keys, without their secrets")
    .addHelpText("after", examples("lazy key list --team acme"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const listed = await holderOf(session, command).list();
      const rows = listed.map((one) => [
        one.provider,
        one.auth === "none" ? "none" : `…${one.hint}`,
        describeKey(one).join(", "),
      ]);
      const none = ["No keys yet. Add one with `lazy key set`."];
      session.answer(listed, rows.length ? table(["PROVIDER", "KEY", "CONNECTION"], rows) : none);
    });

  subcommand("remove")
    .description("remove a key")
    .addArgument(providerArgument())
    .addHelpText("after", examples("lazy key remove openai --own"))
    .action(async (provider: Provider, _: unknown, command: Command) => {
      const session = openSession(command);
      await holderOf(session, command).remove(provider);
      session.answer({ provider }, [`There is no ${PROVIDER_NAMES[provider]} key there now.`]);
    });
}

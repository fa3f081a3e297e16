import { describeKeyTest, type KeyView, type SavedKey } from "@lazy/core/models/describe-key";
import { parseHeaders } from "@lazy/core/models/headers";
import type { ModelProtocol } from "@lazy/core/models/protocols";
import { ENDPOINTS, type Provider } from "@lazy/core/settings/agents";
import { endpointSchema } from "@lazy/core/settings/values";
import type { Price } from "@lazy/core/turns/prices";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { AreaField, CheckField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Segments } from "@/ui/segments";
import { PriceFields, readPrice } from "@/usage/price-fields";

const EXAMPLES: Record<Provider, { key: string; header: string }> = {
  anthropic: { key: "sk-ant-…", header: "anthropic-workspace-id: wrkspc_…" },
  openai: { key: "sk-…", header: "OpenAI-Project: proj_…" },
};

export type EnteredKey = {
  provider: Provider;
  key: string | undefined;
  endpoint: string | undefined;
  protocol: ModelProtocol | undefined;
  headers: Record<string, string>;
  price: Price | null;
};

type Props = {
  provider: Provider;
  stored: KeyView | undefined;
  save(key: EnteredKey): Promise<SavedKey>;
  refresh(): Promise<unknown>;
};

export function ModelKeyForm({ provider, stored, ...holder }: Props): ReactNode {
  const [key, setKey] = useState("");
  const [headers, setHeaders] = useState("");
  const [wantsHeaders, setWantsHeaders] = useState(false);
  const [typedEndpoint, setEndpoint] = useState<string | null>(null);
  const endpoint = typedEndpoint ?? stored?.endpoint ?? "";
  const hasEndpoint = endpoint.trim() !== "";
  // A price and a protocol belong to their endpoint, so another address starts without them.
  const address = endpointSchema.safeParse(endpoint.trim()).data;
  const atAddress = stored?.endpoint === address ? stored : undefined;
  const storedHeaders = stored?.header_names.join(" and ");
  const showsHeaders = wantsHeaders || Boolean(storedHeaders);
  const save = useMutation({
    mutationFn: async (field: (name: string) => string) =>
      holder.save({
        provider,
        key: key.trim() || undefined,
        endpoint: endpoint.trim() || undefined,
        protocol: field("chat") ? "chat_completions" : undefined,
        headers: parseHeaders(headers, "Headers"),
        price: field("input") ? readPrice(field) : null,
      }),
    onSuccess: async () => {
      await holder.refresh();
      setKey("");
      setHeaders("");
      setEndpoint(null);
    },
  });
  return (
    <Form onSubmit={(field) => save.mutate(field)}>
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField
          label="API key"
          type="password"
          optional={hasEndpoint}
          hint={hasEndpoint && stored && stored.auth !== "none" && "Empty means no key, not the stored one."}
          placeholder={EXAMPLES[provider].key}
          value={key}
          onChange={(event) => setKey(event.target.value)}
        />
        <TextField
          label="Endpoint"
          optional
          placeholder={ENDPOINTS[provider]}
          value={endpoint}
          onChange={(event) => setEndpoint(event.target.value)}
          {...VERBATIM}
        />
      </div>
      {showsHeaders && (
        <AreaField
          label="Headers"
          optional
          autoFocus={wantsHeaders}
          className="font-mono"
          placeholder={EXAMPLES[provider].header}
          hint={`One on each line, kept secret like the key.${storedHeaders ? ` To keep ${storedHeaders}, enter it again.` : ""}`}
          value={headers}
          onChange={(event) => setHeaders(event.target.value)}
          {...VERBATIM}
        />
      )}
      {hasEndpoint && provider === "openai" && (
        <CheckField
          key={`chat ${atAddress?.updated_at}`}
          name="chat"
          label="Use only Chat Completions"
          hint="Otherwise Lazy uses Responses where it is offered. Codex needs Responses."
          defaultChecked={atAddress?.protocol === "chat_completions"}
        />
      )}
      {hasEndpoint && (
        <EndpointPrice key={`${address} ${atAddress?.updated_at}`} price={atAddress?.price ?? null} />
      )}
      <Failure error={save.error} />
      {save.data && stored && (
        <Callout tone={save.data.is_proven || save.data.auth === "none" ? "good" : "warning"}>
          {describeKeyTest(save.data)}
        </Callout>
      )}
      <div className="flex gap-2">
        <Button type="submit" tone={stored ? "plain" : "primary"} busy={save.isPending}>
          {stored ? "Test and replace" : "Test and save"}
        </Button>
        {!showsHeaders && (
          <Button tone="quiet" onClick={() => setWantsHeaders(true)}>
            Add headers
          </Button>
        )}
      </div>
    </Form>
  );
}

const PRICINGS = { list: "List prices", own: "Its own price" };

function EndpointPrice({ price }: { price: Price | null }): ReactNode {
  const [pricing, setPricing] = useState<keyof typeof PRICINGS>(price ? "own" : "list");
  return (
    <div className="flex flex-col gap-1.5">
      <p className="font-medium">What does it charge?</p>
      <Segments label="What it charges" options={PRICINGS} value={pricing} onChange={setPricing} />
      <p className="text-faint text-xs">
        {pricing === "list"
          ? "A model that has no list price counts against spend limits as the dearest in common use."
          : "US dollars for a million tokens of any model there. Enter 0 if it is free."}
      </p>
      {pricing === "own" && (
        <div className="mt-1.5 grid grid-cols-2 gap-4 sm:grid-cols-4">
          <PriceFields price={price} />
        </div>
      )}
    </div>
  );
}

import { describeKeyTest, type KeyView, type SavedKey } from "@lazy/core/models/describe-key";
import { parseHeaders } from "@lazy/core/models/headers";
import type { ModelProtocol } from "@lazy/core/models/protocols";
import { ENDPOINTS, type Provider } from "@lazy/core/settings/agents";
import { endpointSchema } from "@lazy/core/settings/values";
import type { Price } from "@lazy/core/turns/prices";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { newKey } from "@/client/draft-store";
import { failureOf, isUnanswered } from "@/client/failure";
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

const MAY_BE_SAVED = "The key may have been saved. Saving it again does no harm.";

export type EnteredKey = {
  provider: Provider;
  key: string | undefined;
  endpoint: string | undefined;
  protocol: ModelProtocol | undefined;
  headers: Record<string, string>;
  price: Price | null;
  expected_updated_at: string | null;
  form_id: string;
};

type Props = {
  provider: Provider;
  stored: KeyView | undefined;
  /** The person removed the key on this page, which is no news to warn them of. */
  wasRemoved: boolean;
  save(key: EnteredKey): Promise<SavedKey>;
  refresh(): Promise<unknown>;
};

/** The key that the form was filled from, and the `updated_at` of the last one that the person was told of. */
type Edit = { from: KeyView | undefined; expected: string | null };

export function ModelKeyForm({ provider, stored, wasRemoved, ...holder }: Props): ReactNode {
  const [formId] = useState(newKey);
  // Once it is edited, the form no longer follows the stored key: that would lose what was typed.
  const [begun, setEdit] = useState<Edit | null>(null);
  const edit = begun ?? { from: stored, expected: stored?.updated_at ?? null };
  const { from } = edit;
  const [key, setKey] = useState("");
  const [headers, setHeaders] = useState("");
  const [wantsHeaders, setWantsHeaders] = useState(false);
  const [typedEndpoint, setEndpoint] = useState<string | null>(null);
  const endpoint = typedEndpoint ?? from?.endpoint ?? "";
  const hasEndpoint = endpoint.trim() !== "";
  // A price and a protocol belong to their endpoint, so another address starts without them.
  const address = endpointSchema.safeParse(endpoint.trim()).data;
  const atAddress = from?.endpoint === address ? from : undefined;
  const storedHeaders = from?.header_names.join(" and ");
  const showsHeaders = wantsHeaders || Boolean(storedHeaders);
  const keyHint = [
    stored && stored.auth !== "none" && "Enter it with every change.",
    hasEndpoint && "Leave it empty only if the endpoint needs no key.",
  ]
    .filter(Boolean)
    .join(" ");
  const save = useMutation({
    mutationFn: async (field: (name: string) => string) =>
      holder.save({
        provider,
        key: key.trim() || undefined,
        endpoint: endpoint.trim() || undefined,
        protocol: field("chat") ? "chat_completions" : undefined,
        headers: parseHeaders(headers, "Headers"),
        price: field("input") ? readPrice(field) : null,
        expected_updated_at: wasRemoved && !stored ? null : edit.expected,
        form_id: formId,
      }),
    onSuccess: async () => {
      await holder.refresh();
      setKey("");
      setHeaders("");
      setEndpoint(null);
      setEdit(null);
    },
    onError: (error) => {
      const conflict = failureOf(error).conflicts?.[0];
      setEdit({ from, expected: conflict ? conflict.current || null : edit.expected });
      void holder.refresh();
    },
  });
  return (
    <Form onChange={() => setEdit(edit)} onSubmit={(field) => save.mutate(field)}>
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField
          label="API key"
          type="password"
          required={!hasEndpoint}
          hint={keyHint}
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
      <Failure error={save.error} title={isUnanswered(save.error) ? MAY_BE_SAVED : undefined} />
      {save.data && save.data.updated_at === stored?.updated_at && (
        <Callout tone={save.data.is_proven || save.data.auth === "none" ? "good" : "warning"}>
          {describeKeyTest(save.data)}
        </Callout>
      )}
      <div className="flex gap-2">
        <Button type="submit" tone="primary" busy={save.isPending}>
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

"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type PriceView, type Team, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { TeamTab } from "@/teams/settings-layout";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { PriceFields, RATES, readPrice } from "./price-fields";
import { describeTokens, dollars } from "./shares";

function PriceDialog({ team, price, onClose }: { team: string; price: Partial<PriceView>; onClose(): void }) {
  const { usage } = useTRPC();
  const queries = useQueryClient();
  const onSuccess = () => queries.invalidateQueries(usage.pathFilter()).then(onClose);
  const save = useMutation(usage.setPrice.mutationOptions({ onSuccess }));
  const remove = useMutation(usage.removePrice.mutationOptions({ onSuccess }));
  const submit = (field: (name: string) => string) =>
    save.mutate({ team, model: price.model ?? field("model"), ...readPrice(field) });
  return (
    <Dialog
      title={price.model ?? "Add a model"}
      description="US dollars for a million tokens, at any length of context. What was already priced keeps its cost."
      onClose={onClose}
    >
      <Form onSubmit={submit}>
        {!price.model && <TextField label="Model" name="model" {...VERBATIM} />}
        <div className="grid grid-cols-2 gap-4">
          <PriceFields price={price} />
        </div>
        <Failure error={save.error ?? remove.error} />
        <div className="flex justify-end gap-2">
          {price.is_own && (
            <Button
              className="mr-auto"
              busy={remove.isPending}
              onClick={() => remove.mutate({ team, model: price.model ?? "" })}
            >
              Remove our price
            </Button>
          )}
          <Button type="submit" tone="primary" busy={save.isPending}>
            Save price
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

function Prices({ team }: { team: Team }) {
  const prices = useQuery(useTRPC().usage.prices.queryOptions({ team: team.slug }));
  const [edited, setEdited] = useState<Partial<PriceView> | null>(null);
  const narrow = (name: string) => (name.startsWith("cache") ? "max-sm:hidden" : "");
  return (
    <div className="-mt-3 flex flex-col gap-3">
      {team.can_administer && (
        <Button icon={Plus} className="self-start" onClick={() => setEdited({})}>
          Add a model
        </Button>
      )}
      <Failure error={prices.error} />
      <table className="w-full tabular-nums">
        <thead className="text-faint text-xs">
          <tr className="*:py-1.5 *:font-medium">
            <th className="text-left">Model</th>
            {RATES.map(([name, label]) => (
              <th key={name} className={`pl-3 text-right ${narrow(name)}`}>
                {label}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {prices.data?.map((price) => (
            <tr key={price.model} className="h-9 border-t">
              <th scope="row" className="wrap-anywhere py-1.5 text-left font-normal">
                {price.model} {price.is_own && <Badge>ours</Badge>}
                {price.long_context && (
                  <p className="text-faint text-xs">
                    Past {describeTokens(price.long_context.above)} tokens:{" "}
                    {dollars(price.long_context.input)} in, {dollars(price.long_context.output)} out
                  </p>
                )}
              </th>
              {RATES.map(([name]) => (
                <td key={name} className={`pl-3 text-right text-soft ${narrow(name)}`}>
                  {price[name].toLocaleString("en-US", {
                    style: "currency",
                    currency: "USD",
                    maximumFractionDigits: 4,
                  })}
                </td>
              ))}
              <td className="w-0 pl-3">
                {team.can_administer && (
                  <Button
                    tone="quiet"
                    icon={Pencil}
                    aria-label={`Edit ${price.model}`}
                    onClick={() => setEdited(price)}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {edited && <PriceDialog team={team.slug} price={edited} onClose={() => setEdited(null)} />}
    </div>
  );
}

export function PricesTab(): ReactNode {
  return (
    <TeamTab
      heading="Prices"
      about="For a million tokens. Costs and spend limits are reckoned with these. The list is from Pydantic's genai-prices."
    >
      {(team) => <Prices team={team} />}
    </TeamTab>
  );
}

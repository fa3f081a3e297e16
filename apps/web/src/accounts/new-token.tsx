import type { TokenScope } from "@lazy/core/access/tokens";
import { type ReactNode, useState } from "react";
import { useMe } from "@/shell/me";
import { Button } from "@/ui/button";
import { options, SelectField, TextField } from "@/ui/field";
import { Form } from "@/ui/form";

export const SCOPES: Record<TokenScope, { name: string; hint: string }> = {
  read: { name: "Read", hint: "It reads tasks and code, and changes nothing." },
  steer: { name: "Steer", hint: "It creates, steers and accepts tasks, if you may." },
  admin: { name: "Admin", hint: "It does all that you may, with settings and keys too." },
};

const LIFETIMES = {
  "7d": "In 7 days",
  "30d": "In 30 days",
  "90d": "In 90 days",
  "1y": "In a year",
  never: "Never",
};

type Wanted = { name: string; scope: TokenScope; only: string | undefined; expires: string };

export function NewToken({ busy, onSubmit }: { busy: boolean; onSubmit(wanted: Wanted): void }): ReactNode {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<TokenScope>("admin");
  const [only, setOnly] = useState("");
  const [expires, setExpires] = useState("90d");
  const places = useMe().teams.flatMap(({ slug, projects }) => [
    slug,
    ...projects.map((one) => `${slug}/${one}`),
  ]);
  return (
    <Form
      className="flex flex-col gap-3"
      onSubmit={() => onSubmit({ name, scope, only: only || undefined, expires })}
    >
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-[3fr_2fr_3fr_2.4fr]">
        <TextField
          label="Token name"
          placeholder="ci"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <SelectField
          label="Scope"
          value={scope}
          onChange={(event) => setScope(event.target.value as TokenScope)}
        >
          {Object.entries(SCOPES).map(([value, { name }]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </SelectField>
        <SelectField label="Reaches" value={only} onChange={(event) => setOnly(event.target.value)}>
          <option value="">All your teams</option>
          {options(places)}
        </SelectField>
        <SelectField label="Expires" value={expires} onChange={(event) => setExpires(event.target.value)}>
          {Object.entries(LIFETIMES).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </SelectField>
      </div>
      <div className="flex items-center gap-3">
        <p className="flex-1 text-faint text-xs">{SCOPES[scope].hint}</p>
        <Button type="submit" className="h-8" busy={busy}>
          Create token
        </Button>
      </div>
    </Form>
  );
}

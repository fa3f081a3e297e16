import { editToml, readToml } from "@lazy/core/settings/edit-toml";
import { fromField, toField } from "@lazy/core/settings/field-text";
import { type SettingInForce, SOURCE_NAMES } from "@lazy/core/settings/layers";
import { valueAt } from "@lazy/core/settings/tables";
import { ChevronDown } from "lucide-react";
import { type ChangeEvent, type ReactNode, useId, useState } from "react";
import type { SettingsView } from "@/client/trpc";
import { Badge } from "@/ui/badge";
import { Callout } from "@/ui/callout";
import { options, VERBATIM } from "@/ui/field";
import { Section } from "@/ui/section";
import type { Edit } from "./use-edit";

const HINTS: Partial<Record<SettingInForce["kind"], string>> = {
  list: " One on each line.",
  table: " One `name = value` on each line.",
  numbers: " One `name = number` on each line.",
};

function Help({ text }: { text: string }): ReactNode {
  return [...text.split("`").entries()].map(([at, part]) => (at % 2 ? <code key={at}>{part}</code> : part));
}

type RowProps = { setting: SettingInForce; own: unknown; disabled: boolean; onChange(text: string): void };

function Row({ setting, own, disabled, onChange }: RowProps) {
  const id = useId();
  const [text, setText] = useState(() => toField(own));
  const { kind, source, path } = setting;
  const inherited = toField(source === "configuration" ? setting.default : setting.value);
  const choices = kind === "flag" ? ["true", "false"] : setting.choices;
  const control = {
    id,
    "aria-label": path.join("."),
    disabled,
    value: text,
    onChange(event: ChangeEvent<{ value: string }>) {
      setText(event.target.value);
      onChange(event.target.value);
    },
  };
  const Text = kind === "number" ? "input" : "textarea";
  return (
    <div className="grid gap-x-6 gap-y-2 px-3 py-2.5 sm:grid-cols-[1fr_15rem]">
      <div className="min-w-0">
        <div className="flex flex-wrap items-center gap-x-2">
          <label htmlFor={id} className="wrap-anywhere font-medium font-mono text-xs">
            {path.at(-1)}
          </label>
          {source !== "default" && (
            <Badge>
              {source === "operator" ? `Operator's ceiling: ${setting.value}` : SOURCE_NAMES[source]}
            </Badge>
          )}
        </div>
        <p className="mt-0.5 text-faint text-xs">
          <Help text={setting.help + (HINTS[kind] ?? "")} />
        </p>
      </div>
      {choices.length > 0 ? (
        <div className="relative self-start">
          <select {...control} className={`control appearance-none pr-7 ${text ? "" : "text-faint"}`}>
            <option value="">{source === "configuration" ? "Not set here" : inherited || "Not set"}</option>
            {options(choices)}
          </select>
          <ChevronDown className="pointer-events-none absolute inset-y-0 right-2 my-auto text-faint" />
        </div>
      ) : (
        <Text
          {...control}
          {...VERBATIM}
          inputMode={kind === "number" ? "decimal" : undefined}
          placeholder={inherited}
          className="control field-sizing-content max-h-40 resize-none self-start py-1.25"
        />
      )}
    </div>
  );
}

/** One field for each setting of the schema. An empty field shows the value that applies instead. */
export function SettingsForm({
  view,
  settings,
  edit,
}: {
  view: SettingsView;
  settings: SettingInForce[];
  edit: Edit;
}): ReactNode {
  const table = readToml(edit.toml);
  if (!table)
    return (
      <Callout tone="info">
        The text is not valid TOML yet, so the form cannot show it. Correct it under TOML.
      </Callout>
    );
  const sectionOf = ({ path }: SettingInForce) => path.slice(0, -1).join(".");
  return [...new Set(settings.map(sectionOf))].map((section) => (
    <div key={section} id={section} className="scroll-mt-4">
      <Section title={`[${section}]`}>
        <div className="rows">
          {settings
            .filter((setting) => sectionOf(setting) === section)
            .map((setting) => (
              <Row
                key={setting.path.join(".")}
                setting={setting}
                own={valueAt(table, setting.path)}
                disabled={!view.can_edit}
                onChange={(text) =>
                  edit.set(editToml(edit.toml, setting.path, fromField(setting.kind, text)))
                }
              />
            ))}
        </div>
      </Section>
    </div>
  ));
}

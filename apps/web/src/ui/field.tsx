import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type Labels = { label: string; hint?: ReactNode; optional?: boolean };
type Wiring = { id: string; "aria-describedby"?: string };

function Field({ label, hint, optional, children }: Labels & { children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  return (
    <div className="flex min-w-0 grow flex-col gap-1.5">
      <div className="flex items-baseline gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-faint text-xs">optional</span>}
      </div>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-faint text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({
  label,
  hint,
  optional,
  className,
  ...input
}: Labels & ComponentProps<"input">): ReactNode {
  return (
    <Field {...{ label, hint, optional }}>
      {(wiring) => (
        <input
          required={!optional}
          autoComplete="off"
          {...wiring}
          {...input}
          className={clsx("control", className)}
        />
      )}
    </Field>
  );
}

export function AreaField({
  label,
  hint,
  optional,
  className,
  ...area
}: Labels & ComponentProps<"textarea">): ReactNode {
  return (
    <Field {...{ label, hint, optional }}>
      {(wiring) => (
        <textarea
          required={!optional}
          {...wiring}
          {...area}
          className={clsx("control field-sizing-content py-2", className)}
        />
      )}
    </Field>
  );
}

export function Select(select: ComponentProps<"select">): ReactNode {
  return (
    <div className="relative">
      <select {...select} className="control appearance-none truncate pr-7" />
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2 my-auto text-faint" />
    </div>
  );
}

export function SelectField({ label, hint, ...select }: Labels & ComponentProps<"select">): ReactNode {
  return <Field {...{ label, hint }}>{(wiring) => <Select {...wiring} {...select} />}</Field>;
}

export function CheckField({ label, hint, ...input }: Labels & ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <div className="flex gap-2.5">
      <input
        id={id}
        type="checkbox"
        aria-describedby={`${id}-hint`}
        {...input}
        className="mt-0.75 size-3.5 shrink-0 accent-accent-fill"
      />
      <div className="min-w-0">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <p id={`${id}-hint`} className="wrap-anywhere text-faint text-xs">
          {hint}
        </p>
      </div>
    </div>
  );
}

export function options(values: readonly string[]): ReactNode {
  return values.map((value) => <option key={value}>{value}</option>);
}

/** For names, addresses and keys, which a phone must not correct. */
export const VERBATIM = { autoCapitalize: "none", autoCorrect: "off", spellCheck: false } as const;

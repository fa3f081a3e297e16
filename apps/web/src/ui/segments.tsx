import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";

type Props<T extends string> = {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
};

/** A choice of one among a few, all in view. */
export function Segments<T extends string>({ label, options, value, onChange }: Props<T>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as T)}
      className="relative inline-flex w-fit shrink-0 rounded-md bg-hover p-0.5"
    >
      {Object.entries<string>(options).map(([option, name]) => (
        <RadioGroup.Item
          key={option}
          value={option}
          className="h-6 whitespace-nowrap rounded-sm px-2.5 font-medium text-soft pointer-coarse:h-8 aria-checked:bg-panel aria-checked:text-ink aria-checked:ring-1 aria-checked:ring-edge"
        >
          {name}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}

import type { Price } from "@lazy/core/turns/prices";
import type { ReactNode } from "react";
import { TextField } from "@/ui/field";

export const RATES = [
  ["input", "Input"],
  ["output", "Output"],
  ["cache_read", "Cache read"],
  ["cache_write", "Cache write"],
] as const;

export function PriceFields({ price }: { price: Partial<Price> | null }): ReactNode {
  return RATES.map(([name, label]) => (
    <TextField
      key={name}
      label={label}
      name={name}
      type="number"
      min={0}
      step="any"
      defaultValue={price?.[name]}
    />
  ));
}

export function readPrice(field: (name: string) => string): Price {
  const rate = (name: (typeof RATES)[number][0]) => Number(field(name));
  return {
    input: rate("input"),
    output: rate("output"),
    cache_read: rate("cache_read"),
    cache_write: rate("cache_write"),
  };
}

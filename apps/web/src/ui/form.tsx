import clsx from "clsx";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { submitOnModEnter } from "./keys";

type Props = Omit<ComponentProps<"form">, "onSubmit"> & {
  /** Called with a function that reads a field by name. The fields keep their text, whatever the result. */
  onSubmit: (field: (name: string) => string) => void;
};

export function Form({ onSubmit, className = "flex flex-col gap-4", ...rest }: Props): ReactNode {
  return (
    <form
      {...rest}
      className={clsx("min-w-0", className)}
      onKeyDown={submitOnModEnter}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
    />
  );
}

/** In a one-line field, Enter would otherwise start an agent on the first line of what is being typed. */
export function enterGoesToPrompt(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  if (event.ctrlKey || event.metaKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.querySelector("textarea")?.focus();
}

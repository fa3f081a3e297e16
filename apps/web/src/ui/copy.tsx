import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "./button";

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast(`Copied the ${what}.`);
    } catch {
      toast.error("The browser does not allow copying here. Select the text and copy it by hand.");
    }
  };
  return <Button tone="quiet" icon={Copy} aria-label={`Copy the ${what}`} onClick={copy} />;
}

export function CopyBlock({ text, what }: { text: string; what: string }): ReactNode {
  return (
    <figure
      aria-label={what}
      className="flex items-start gap-2 rounded-lg border bg-inset p-1 pl-3 text-left"
    >
      <pre className="wrap-anywhere min-w-0 flex-1 self-center whitespace-pre-wrap py-1 text-xs leading-5">
        {text}
      </pre>
      <CopyButton text={text} what={what} />
    </figure>
  );
}

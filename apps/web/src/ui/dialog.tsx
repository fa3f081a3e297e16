import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./button";

type Props = {
  title: string;
  description: ReactNode;
  isWide?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** Never focus a button, which the next space would press. */
function focusFirstBox(event: Event): void {
  event.preventDefault();
  const dialog = event.target as HTMLElement;
  const boxes = "textarea:not([data-no-autofocus]), input:not([type=checkbox], [type=radio])";
  (dialog.querySelector<HTMLElement>(boxes) ?? dialog).focus();
}

/** A bare dialog over the shaded page. Open for as long as it is mounted. */
export function Modal({
  onClose,
  ...content
}: ComponentProps<typeof Radix.Content> & Pick<Props, "onClose">): ReactNode {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-shade" />
        <Radix.Content {...content} />
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog({ title, description, isWide, onClose, children }: Props): ReactNode {
  return (
    <Modal
      onClose={onClose}
      onOpenAutoFocus={focusFirstBox}
      className={clsx(
        "fixed inset-x-3 top-[12dvh] z-50 mx-auto flex max-h-[80dvh] flex-col gap-4 overflow-y-auto rounded-xl border bg-panel p-5 shadow-xl outline-none",
        isWide ? "max-w-3xl" : "max-w-lg",
      )}
    >
      <div className="pr-8">
        <Radix.Title className="wrap-anywhere font-semibold text-base">{title}</Radix.Title>
        <Radix.Description className="wrap-anywhere mt-1 text-soft">{description}</Radix.Description>
      </div>
      {children}
      <Button
        tone="quiet"
        icon={X}
        aria-label="Dismiss"
        className="absolute top-4 right-4"
        onClick={onClose}
      />
    </Modal>
  );
}

/** A long dialog's buttons, the main one first. They stay in view, and so does what is `above` them. */
export function DialogFooter({ above, children }: { above?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="-m-5 sticky -bottom-5 mt-0 flex flex-col gap-3 border-t bg-panel px-5 py-3">
      {above}
      <div className="flex flex-row-reverse flex-wrap gap-2">{children}</div>
    </div>
  );
}

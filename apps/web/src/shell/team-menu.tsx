import { Check, ChevronsUpDown, Plus } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Link } from "@/ui/link";
import { Logo } from "@/ui/logo";
import { useMe } from "./me";

const ITEM =
  "flex h-7 items-center gap-2 rounded-md px-2 outline-none pointer-coarse:h-10 data-highlighted:bg-hover";

export function TeamMenu({ team }: { team: string | undefined }): ReactNode {
  const { teams } = useMe();
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger
        title="Switch team"
        className="flex h-8 items-center gap-2 rounded-md px-1.5 hover:bg-hover"
      >
        <Logo className="size-5" />
        <span className="truncate font-semibold">{team ?? "Lazy"}</span>
        <ChevronsUpDown className="size-3 text-faint" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          className="z-50 w-52 rounded-lg border bg-panel p-1 shadow-lg outline-none"
        >
          {teams.map(({ slug }) => (
            <DropdownMenu.Item key={slug} asChild className={ITEM}>
              <Link href={`/${slug}`}>
                <span className="flex-1 truncate">{slug}</span>
                {slug === team && <Check />}
              </Link>
            </DropdownMenu.Item>
          ))}
          <DropdownMenu.Item asChild className={`${ITEM} text-soft`}>
            <Link href="/account#teams">
              <Plus />
              New team
            </Link>
          </DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

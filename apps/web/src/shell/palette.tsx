import { USUAL_WORDS } from "@lazy/core/forge/words";
import { LIMITS } from "@lazy/core/limits";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { useCommands } from "@/ui/commands";
import { Kbd, keyName } from "@/ui/keys";
import { Failure } from "./failure";
import { useMe } from "./me";

const PLACES_UNASKED = 8;

type Entry = { id: string; name: string; aside?: ReactNode; isAction?: boolean; act: () => void };

function usePlaces(): { name: string; href: string }[] {
  const { teams } = useMe();
  const projects = useQuery(useTRPC().projects.list.queryOptions({})).data ?? [];
  return [
    ...projects.map(({ name }) => ({ name: `Tasks of ${name}`, href: `/${name}` })),
    ...projects.flatMap(({ name, can_steer, forge }) => [
      ...(can_steer ? [{ name: `New task in ${name}`, href: `/${name}/new` }] : []),
      ...(can_steer ? [{ name: `Import tasks into ${name}`, href: `/${name}/import` }] : []),
      ...(can_steer
        ? [{ name: `Adopt a ${(forge ?? USUAL_WORDS).pull} or branch in ${name}`, href: `/${name}/adopt` }]
        : []),
      { name: `Clusters of ${name}`, href: `/${name}/clusters` },
      { name: `Schedules of ${name}`, href: `/${name}/schedules` },
      { name: `Settings of ${name}`, href: `/${name}/settings` },
    ]),
    ...teams.map(({ slug }) => ({ name: `Settings of the team ${slug}`, href: `/${slug}/-/settings` })),
    { name: "Your account", href: "/account" },
  ];
}

function Entries({ choose }: { choose: (act: () => void) => void }) {
  const router = useRouter();
  const [typed, setTyped] = useState("");
  const query = typed.trim().toLowerCase();
  const found = useQuery(
    useTRPC().everywhere.find.queryOptions(
      { query },
      { enabled: query !== "", placeholderData: keepPreviousData },
    ),
  );
  const fits = (text: string) => query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const groups: Record<string, Entry[]> = {
    Actions: useCommands()
      .filter(({ name }) => fits(name))
      .map(({ name, hotkey, isAction, act }) => ({
        id: name,
        name,
        isAction,
        aside: hotkey && <Kbd>{keyName(hotkey)}</Kbd>,
        act,
      })),
    // Results for a shorter query may still be showing, and Enter must not open a task that no longer
    // matches.
    Tasks: (query ? (found.data ?? []) : [])
      .filter(({ code, goal }) => fits(`${code} ${goal}`))
      .map(({ id, project, code, goal, status }) => ({
        id,
        name: goal,
        aside: `${project.split("/")[1]} · ${status}`,
        act: () => router.push(taskPath(project, code)),
      })),
    Places: usePlaces()
      .filter(({ name }) => fits(name))
      .slice(0, query ? undefined : PLACES_UNASKED)
      .map(({ name, href }) => ({ id: href, name, act: () => router.push(href) })),
  };
  // Tasks load after the other entries, so the first entry stays selected until an arrow key moves the
  // selection.
  const ids = Object.values(groups).flatMap((entries) => entries.map(({ id }) => id));
  const [picked, pick] = useState({ query, id: "" });
  const current = picked.query === query && ids.includes(picked.id) ? picked.id : (ids[0] ?? "");
  // A letter or two and Enter must not run whichever action they happen to match.
  const [arrowedAt, setArrowedAt] = useState<string>();
  const unconfirmed = groups.Actions?.find(
    ({ id, name, isAction }) =>
      id === current && isAction && name.toLowerCase() !== query && arrowedAt !== typed,
  );
  return (
    <Command
      onKeyDown={(event) => {
        if (event.key === "ArrowDown" || event.key === "ArrowUp") setArrowedAt(typed);
        if (event.key === "Enter" && unconfirmed) event.preventDefault();
      }}
      label="Find a task or an action"
      shouldFilter={false}
      loop
      vimBindings={false}
      value={current}
      onValueChange={(id) => pick({ query, id })}
    >
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="text-faint" />
        <Command.Input
          value={typed}
          onValueChange={setTyped}
          maxLength={LIMITS.searchChars}
          placeholder="Find a task or an action…"
          className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint pointer-coarse:text-[1rem]"
        />
      </div>
      <Failure error={found.error} />
      {ids.length === 0 && (
        <p className="p-6 text-center text-faint">
          {found.isFetching ? "Looking…" : "Nothing has these words."}
        </p>
      )}
      <Command.List className="max-h-[55dvh] scroll-py-2 overflow-y-auto">
        {Object.entries(groups).map(
          ([heading, entries]) =>
            entries.length > 0 && (
              <Command.Group
                key={heading}
                heading={<p className="px-2.5 py-1 text-faint text-xs">{heading}</p>}
                className="p-1.5"
              >
                {entries.map(({ id, name, aside, act }) => (
                  <Command.Item
                    key={id}
                    value={id}
                    onSelect={() => choose(act)}
                    className="flex h-8 cursor-default items-center justify-between gap-4 rounded-md px-2.5 pointer-coarse:h-10 aria-selected:bg-hover"
                  >
                    <span className="truncate">{name}</span>
                    <span className="flex shrink-0 text-soft text-xs">{aside}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ),
        )}
      </Command.List>
      {unconfirmed && (
        <p role="status" className="border-t px-4 py-2 text-faint text-xs">
          To run “{unconfirmed.name}”, type its whole name or choose it with the arrows.
        </p>
      )}
    </Command>
  );
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const chosen = useRef<() => void>(undefined);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-shade" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-x-3 top-[12dvh] z-50 mx-auto max-w-xl overflow-hidden rounded-xl border bg-panel shadow-xl outline-none"
          // Run the command only after closing, so that one which moves the focus keeps it.
          onCloseAutoFocus={() => chosen.current?.()}
        >
          <Dialog.Title className="sr-only">Command palette</Dialog.Title>
          <Entries
            choose={(act) => {
              chosen.current = act;
              onClose();
            }}
          />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

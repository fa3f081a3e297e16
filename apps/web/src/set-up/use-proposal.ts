import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";

/** The proposal as it is being edited. An edit outlives the page until it is saved or discarded. */
export function useProposal({ name: project, needs_set_up }: Project) {
  const draft = useDraft(`set-up:${project}`);
  const typed = draft.typed("toml");
  const [isAskedFor, ask] = useState(false);
  const isOpen = needs_set_up || isAskedFor || typed !== undefined;
  const query = useQuery(
    useTRPC().settings.suggest.queryOptions({ project }, { enabled: isOpen, refetchOnWindowFocus: false }),
  );
  const toml = typed ?? query.data?.toml ?? "";
  return {
    query,
    toml,
    isOpen,
    isEdited: typed !== undefined,
    open: () => ask(true),
    edit: (next: string) => draft.set({ toml: next === query.data?.toml ? undefined : next }),
    discard() {
      draft.clear();
      ask(false);
    },
  };
}

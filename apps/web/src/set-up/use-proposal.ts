import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { useKept } from "@/client/use-kept";

/** The proposal as it is being edited. An edit outlives the page until it is saved or discarded. */
export function useProposal({ name: project, needs_set_up }: Project) {
  const [kept, keep] = useKept(`set-up:${project}`);
  const [isAskedFor, ask] = useState(false);
  const isOpen = needs_set_up || isAskedFor || kept !== "";
  const query = useQuery(
    useTRPC().settings.suggest.queryOptions({ project }, { enabled: isOpen, refetchOnWindowFocus: false }),
  );
  // As JSON, so that an emptied field is an edit too.
  const toml: string = kept ? JSON.parse(kept) : (query.data?.toml ?? "");
  return {
    query,
    toml,
    isOpen,
    isEdited: kept !== "",
    open: () => ask(true),
    edit: (next: string) => keep(next === query.data?.toml ? "" : JSON.stringify(next)),
    discard() {
      keep("");
      ask(false);
    },
  };
}

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";

export function YourTeams(): ReactNode {
  const { teams } = useMe();
  const trpc = useTRPC();
  const queries = useQueryClient();
  const router = useRouter();
  const create = useMutation(
    trpc.teams.create.mutationOptions({
      onSuccess: async ({ slug }) => {
        await queries.invalidateQueries(trpc.account.me.queryFilter());
        router.push(`/${slug}`);
      },
    }),
  );
  return (
    <Section title="Teams" about="Each team has its own projects, members and model key.">
      {teams.length > 0 && (
        <ul className="rows">
          {teams.map(({ slug, role }) => (
            <li key={slug}>
              <Link
                href={`/${slug}`}
                className="flex items-center gap-3 px-3 py-2.5 -outline-offset-2 hover:bg-inset"
              >
                <span className="flex-1 truncate font-medium">{slug}</span>
                <Badge>{role}</Badge>
              </Link>
            </li>
          ))}
        </ul>
      )}
      <Form
        id="teams"
        className="flex items-end gap-2"
        onSubmit={(field) => create.mutate({ team: field("team") })}
      >
        <TextField label="New team" name="team" placeholder="platform" {...VERBATIM} />
        <Button type="submit" className="h-8" busy={create.isPending}>
          Create team
        </Button>
      </Form>
      <Failure error={create.error} />
    </Section>
  );
}

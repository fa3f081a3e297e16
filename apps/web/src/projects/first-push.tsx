import type { ReactNode } from "react";
import type { Project } from "@/client/trpc";
import { CopyBlock } from "@/ui/copy";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";

function shellWord(text: string): string {
  return /^[\w@:/.+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function FirstPush({ project }: { project: Project }): ReactNode {
  const { origin, clone_url } = project;
  const local = origin?.startsWith("/");
  const command =
    origin && local
      ? `git -C ${shellWord(origin)} commit --allow-empty -m "First commit"`
      : `git push ${shellWord(origin ?? clone_url)} HEAD`;
  return (
    <div className="mx-auto max-w-2xl px-4 py-10">
      <Section
        title="This repository has no commits yet"
        about={`A task's branch starts from a commit. ${local ? "Make the first one there:" : "Push one from your own checkout:"}`}
      >
        <CopyBlock what="command" text={command} />
        {origin ? (
          <p className="text-soft">Lazy looks at the origin again whenever you start a task.</p>
        ) : (
          <p className="text-soft">
            When git asks, give any user name, and an{" "}
            <Link href="/account" className="link">
              API token
            </Link>{" "}
            as the password.
          </p>
        )}
      </Section>
    </div>
  );
}

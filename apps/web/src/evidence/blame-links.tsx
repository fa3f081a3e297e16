import type { Blame } from "@lazy/core/evidence/checks";
import { nameSome } from "@lazy/core/text/name-some";
import type { ReactNode } from "react";
import { TaskLinks } from "@/tasks/task-links";
import { WithCode } from "@/ui/with-code";

const NAMED = 10;

type Props = { project: string; blame: Blame | null | undefined; text: string };

/** One of Lazy's messages. If it has the sentence of `describeBlame`, the tasks that it names are links. */
export function BlameLinks({ project, blame, text }: Props): ReactNode {
  const codes = blame?.kind === "together" ? blame.with : [];
  const named = nameSome(codes);
  const at = named ? text.indexOf(`${named}, which`) : -1;
  if (at < 0) return <WithCode text={text} />;
  return (
    <>
      {text.slice(0, at)}
      <TaskLinks project={project} codes={codes} most={NAMED} />
      {text.slice(at + named.length)}
    </>
  );
}

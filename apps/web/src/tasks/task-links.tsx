import { type ReactNode, useState } from "react";
import { taskPath } from "@/client/use-place";
import { Link } from "@/ui/link";

/** With `most`, any further codes show on request. */
type Props = { project: string; codes: string[]; most?: number };

export function TaskLinks({ project, codes, most = Infinity }: Props): ReactNode {
  const [showsAll, showAll] = useState(false);
  const shown = showsAll || codes.length <= most + 1 ? codes : codes.slice(0, most);
  return (
    <>
      {shown.map((code, at) => (
        <span key={code}>
          {at > 0 && ", "}
          <Link href={taskPath(project, code)} className="link">
            {code}
          </Link>
        </span>
      ))}
      {shown.length < codes.length && (
        <>
          {" and "}
          <button type="button" className="link" onClick={() => showAll(true)}>
            {codes.length - shown.length} more
          </button>
        </>
      )}
    </>
  );
}

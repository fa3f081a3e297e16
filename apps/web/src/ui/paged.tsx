import { type ReactNode, useState } from "react";
import { Button } from "./button";

const PAGE = 100;

/** A list that shows its first rows, and more on request. */
export function Paged<Row>({
  rows,
  children,
}: {
  rows: Row[];
  children: (row: Row) => ReactNode;
}): ReactNode {
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      <ul>{rows.slice(0, shown).map(children)}</ul>
      {rows.length > shown && (
        <Button tone="quiet" className="m-2" onClick={() => setShown(shown + PAGE)}>
          Show more
        </Button>
      )}
    </>
  );
}

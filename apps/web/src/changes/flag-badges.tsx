import { FLAG_NAMES, type Flag, isSeriousFlag } from "@lazy/core/evidence/flags";
import clsx from "clsx";
import { Flag as FlagIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/ui/badge";

export function FlagBadges({ flags }: { flags: Flag[] }): ReactNode {
  return flags.map(({ code, detail }) => (
    <Badge key={code} title={detail}>
      <span
        className={clsx("inline-flex items-center gap-1", isSeriousFlag(code) && "font-medium text-warn")}
      >
        <FlagIcon className="size-3" />
        {FLAG_NAMES[code]}
      </span>
    </Badge>
  ));
}

import { DiffModeEnum, DiffView } from "@git-diff-view/react";
import { type ReactNode, useMemo } from "react";
import { Contained } from "@/ui/contained";
import { useMedia } from "@/ui/use-media";
import "@git-diff-view/react/styles/diff-view-pure.css";
import "./diff.css";

/** Past these a table of highlighted lines would freeze the page, so the patch shows as plain text. */
const RICH = { lines: 5000, lineChars: 10_000 };

export function Diff({ path, patch, split }: { path: string; patch: string; split: boolean }): ReactNode {
  const dark = useMedia("(prefers-color-scheme: dark)");
  const data = useMemo(() => {
    const lines = patch.split("\n");
    // A file that became a symlink, or the reverse, is two patches in one, which the viewer cannot show.
    const single = lines.filter((line) => line.startsWith("diff --git ")).length === 1;
    const rich = single && lines.length <= RICH.lines && lines.every((line) => line.length <= RICH.lineChars);
    return rich ? { oldFile: { fileName: path }, newFile: { fileName: path }, hunks: [patch] } : null;
  }, [path, patch]);

  const plain = <pre className="max-h-[70dvh] overflow-auto px-3 py-2 text-xs">{patch}</pre>;
  if (!data) return plain;
  return (
    <Contained key={patch} fallback={plain}>
      <DiffView
        className="diff"
        data={data}
        diffViewMode={split ? DiffModeEnum.Split : DiffModeEnum.Unified}
        diffViewTheme={dark ? "dark" : "light"}
        diffViewFontSize={12}
        diffViewHighlight
        diffViewWrap
      />
    </Contained>
  );
}

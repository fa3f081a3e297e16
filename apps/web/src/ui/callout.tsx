import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const TONES = {
  info: { icon: Info, box: "bg-inset", ink: "text-faint" },
  good: { icon: CircleCheck, box: "border-good/25 bg-good/6", ink: "text-good" },
  warning: { icon: TriangleAlert, box: "border-warn/25 bg-warn/6", ink: "text-warn" },
  error: { icon: CircleAlert, box: "border-bad/25 bg-bad/6", ink: "text-bad" },
};

type Props = { tone: keyof typeof TONES; title?: ReactNode; action?: ReactNode; children?: ReactNode };

export function Callout({ tone, title, action, children }: Props): ReactNode {
  const { icon: Icon, box, ink } = TONES[tone];
  return (
    <div
      role={tone === "error" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border px-3 py-2.5", box)}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon className={clsx("mt-0.75", ink)} />
        <div className="wrap-anywhere min-w-0 whitespace-pre-wrap">
          {title && <p className="font-medium">{title}</p>}
          {children && <div className={clsx(title && "text-soft")}>{children}</div>}
        </div>
      </div>
      {action}
    </div>
  );
}

type PointsProps = { points: string[]; render?: (point: string) => ReactNode };

export function Points({ points, render = (point) => point }: PointsProps): ReactNode {
  if (points.length < 2) return points[0] && render(points[0]);
  return (
    <ul className="list-disc pl-4">
      {[...new Set(points)].map((point) => (
        <li key={point}>{render(point)}</li>
      ))}
    </ul>
  );
}
